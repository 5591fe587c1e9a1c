package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/signal"
	"runtime/pprof"
	"syscall"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"example.com/market/handlers"
)

// requestDeadline is so long that no request meets it, even on a busy machine.
const requestDeadline = time.Minute

// serve answers HTTP at address. The pricing service that checkouts call over gRPC is in the same process.
func serve(address string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	flushSpans := startTracing()

	backListener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	pricing, err := grpc.NewClient("passthrough:///"+backListener.Addr().String(), grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStatsHandler(otelgrpc.NewClientHandler()))
	if err != nil {
		return err
	}
	market := handlers.New(pricing)
	back := grpc.NewServer(grpc.StatsHandler(otelgrpc.NewServerHandler()), grpc.UnaryInterceptor(labelByMethod))
	market.RegisterPricing(back)

	mux := http.NewServeMux()
	for route, handler := range market.Routes() {
		mux.Handle(route, otelhttp.NewHandler(labelByRoute(route, handler), route))
	}
	mux.HandleFunc("POST /reindex", func(w http.ResponseWriter, r *http.Request) {
		length, err := time.ParseDuration(r.FormValue("for"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
		go market.Reindex(length)
	})
	front := &http.Server{Handler: mux, ReadHeaderTimeout: requestDeadline}
	frontListener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Println("http://" + frontListener.Addr().String())

	servers, ctx := errgroup.WithContext(ctx)
	servers.Go(func() error { return back.Serve(backListener) })
	servers.Go(func() error {
		if err := front.Serve(frontListener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	servers.Go(func() error {
		<-ctx.Done()
		// The last handlers may still be on their way out.
		err := errors.Join(front.Shutdown(context.Background()), pricing.Close())
		back.GracefulStop()
		return errors.Join(err, flushSpans())
	})
	return servers.Wait()
}

func labelByRoute(route string, next handlers.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestDeadline)
		defer cancel()
		pprof.Do(ctx, pprof.Labels("route", route), func(ctx context.Context) {
			if err := next(w, r.WithContext(ctx)); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
}

func labelByMethod(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (reply any, err error) {
	pprof.Do(ctx, pprof.Labels("route", info.FullMethod), func(ctx context.Context) { reply, err = next(ctx, request) })
	return reply, err
}
