package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	collector "go.opentelemetry.io/proto/slim/otlp/collector/profiles/v1development"
	"google.golang.org/protobuf/proto"
)

// A Receiver takes export requests, by HTTP or gRPC.
type Receiver struct {
	url        *url.URL
	grpc, gzip bool
	headers    map[string]string
	client     *http.Client
}

func (r *Receiver) String() string { return r.url.Redacted() }

// An outage is a failure after which the protocol has the same request sent again.
type outage struct {
	error
	// wait is what the receiver has asked for, or 0.
	wait time.Duration
}

// grpcPrefix is a flag for compression, and the length of a message.
const grpcPrefix = 5

func (r *Receiver) request(ctx context.Context, message []byte) (*http.Request, error) {
	header, flag := http.Header{"Content-Type": {"application/x-protobuf"}, "User-Agent": {"latecc"}}, byte(0)
	if r.gzip {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid, and a Buffer cannot fail
		_, _ = w.Write(message)
		_ = w.Close()
		message, flag = packed.Bytes(), 1
		header.Set(map[bool]string{false: "Content-Encoding", true: "Grpc-Encoding"}[r.grpc], "gzip")
	}
	if r.grpc {
		message = append(binary.BigEndian.AppendUint32([]byte{flag}, uint32(len(message))), message...)
		header.Set("Content-Type", "application/grpc")
		header.Set("Te", "trailers")
	}
	for key, value := range r.headers {
		header.Set(key, value)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url.String(), bytes.NewReader(message))
	if err == nil {
		request.Header = header
	}
	return request, err
}

// send returns an outage, or else why the receiver will never take the message.
func (r *Receiver) send(ctx context.Context, message []byte) error {
	request, err := r.request(ctx, message)
	if err != nil {
		return err
	}
	response, err := r.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return outage{error: failed.Err}
	}
	defer response.Body.Close()
	// The status tells whether it was taken, however much of the body comes.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err := failureOf(response, r.grpc); err != nil {
		return err
	}
	if r.grpc {
		body = body[min(grpcPrefix, len(body)):]
	}
	var answer collector.ExportProfilesServiceResponse
	if proto.Unmarshal(body, &answer) == nil && answer.GetPartialSuccess().GetRejectedProfiles() > 0 {
		return fmt.Errorf("it rejected %d profiles: %s", answer.PartialSuccess.RejectedProfiles, answer.PartialSuccess.ErrorMessage)
	}
	return nil
}

func failureOf(response *http.Response, grpc bool) error {
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	// Cancelled, past its deadline, aborted, out of range, unavailable and data loss.
	passing := []string{"", "1", "4", "10", "11", "14", "15"}
	switch status := response.StatusCode; {
	case slices.Contains([]int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, status):
		seconds, _ := strconv.ParseUint(field("Retry-After"), 10, 16) // else it may be a date
		wait := time.Duration(seconds) * time.Second
		if at, err := http.ParseTime(field("Retry-After")); err == nil {
			wait = time.Until(at)
		}
		return outage{errors.New(response.Status), wait}
	case status == http.StatusNotFound:
		return errors.New(response.Status + "; a collector needs a pipeline for profiles, and --feature-gates=service.profilesSupport")
	case status/100 != 2:
		return errors.New(response.Status)
	case !grpc || field("Grpc-Status") == "0":
		return nil
	}
	const exhausted = "8"
	err := fmt.Errorf("gRPC status %s %s", field("Grpc-Status"), field("Grpc-Message"))
	// With details, which say when to try again, exhaustion passes too.
	if code := field("Grpc-Status"); slices.Contains(passing, code) || code == exhausted && field("Grpc-Status-Details-Bin") != "" {
		return outage{error: err}
	}
	return err
}
