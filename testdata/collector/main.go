// Collector runs the OpenTelemetry Collector's own OTLP receiver, as a collector's configuration
// file sets it up. It prints "ready", and then a line of JSON for each profile.
//
//	collector CONFIGURATION
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap/confmaptest"
	"go.opentelemetry.io/collector/consumer/xconsumer"
	"go.opentelemetry.io/collector/pdata/pprofile"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.opentelemetry.io/collector/receiver/xreceiver"
)

type summary struct {
	ID, Type, Service string
	From, To          uint64
	Total             int64
	// ByTrace has the innermost functions of each trace's samples.
	ByTrace map[string][]string
	Linked  int64
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	factory := otlpreceiver.NewFactory().(xreceiver.Factory)
	config := factory.CreateDefaultConfig()
	must(0, must(must(confmaptest.LoadConf(os.Args[1])).Sub("receivers::otlp")).Unmarshal(config))
	receiver := must(factory.CreateProfiles(context.Background(), receivertest.NewNopSettings(factory.Type()), config, must(xconsumer.NewProfiles(consume))))
	must(0, receiver.Start(context.Background(), componenttest.NewNopHost()))
	fmt.Println("ready")
	select {}
}

func consume(_ context.Context, all pprofile.Profiles) error {
	d := all.Dictionary()
	text := func(index int32) string { return d.StringTable().At(int(index)) }
	for _, resource := range all.ResourceProfiles().All() {
		service, _ := resource.Resource().Attributes().Get("service.name")
		for _, p := range resource.ScopeProfiles().At(0).Profiles().All() {
			s := summary{
				ID: p.ProfileID().String(), Type: text(p.SampleType().TypeStrindex()), Service: service.Str(),
				From: uint64(p.Time()), To: uint64(p.Time()) + p.DurationNano(), ByTrace: map[string][]string{},
			}
			for _, sample := range p.Samples().All() {
				s.Total += sample.Values().At(0)
				if link := d.LinkTable().At(int(sample.LinkIndex())); !link.SpanID().IsEmpty() {
					top := d.LocationTable().At(int(d.StackTable().At(int(sample.StackIndex())).LocationIndices().At(0)))
					name := text(d.FunctionTable().At(int(top.Lines().At(0).FunctionIndex())).NameStrindex())
					s.ByTrace[link.TraceID().String()] = append(s.ByTrace[link.TraceID().String()], name)
					s.Linked += sample.Values().At(0)
				}
			}
			must(0, json.NewEncoder(os.Stdout).Encode(s))
		}
	}
	return nil
}
