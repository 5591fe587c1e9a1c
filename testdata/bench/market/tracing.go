package main

import (
	"context"

	otelpyroscope "github.com/grafana/otel-profiling-go"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/trace"
)

// startTracing samples every request, so each gets the pprof labels span_id and trace_id, with new values.
func startTracing() (flush func() error) {
	provider := trace.NewTracerProvider(trace.WithSampler(trace.AlwaysSample()), trace.WithBatcher(noCollector{}))
	otel.SetTracerProvider(otelpyroscope.NewTracerProvider(provider))
	otel.SetTextMapPropagator(propagation.TraceContext{})
	return func() error { return provider.Shutdown(context.Background()) }
}

// noCollector drops the batches of spans, so that the service needs no peer.
type noCollector struct{}

func (noCollector) ExportSpans(context.Context, []trace.ReadOnlySpan) error { return nil }
func (noCollector) Shutdown(context.Context) error                          { return nil }
