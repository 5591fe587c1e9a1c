package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"
)

// FromEnvironment is the address that leaves the receiver to OTEL_EXPORTER_OTLP_ENDPOINT.
const FromEnvironment = "env"

const (
	httpPath = "/v1development/profiles"
	grpcPath = "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export"
)

// variable returns the name of the one that has a setting: that for profiles if it is set, and else that for all signals.
func variable(setting string) string {
	if name := "OTEL_EXPORTER_OTLP_PROFILES_" + setting; os.Getenv(name) != "" {
		return name
	}
	return "OTEL_EXPORTER_OTLP_" + setting
}

func setting(name string) string { return os.Getenv(variable(name)) }

// NewReceiver takes a URL, or FromEnvironment.
func NewReceiver(address string) (r *Receiver, err error) {
	protocol, compression := cmp.Or(setting("PROTOCOL"), "http/protobuf"), cmp.Or(setting("COMPRESSION"), "none")
	milliseconds, notNumber := strconv.ParseUint(cmp.Or(setting("TIMEOUT"), "10000"), 10, 31)
	switch {
	case protocol != "http/protobuf" && protocol != "grpc":
		return nil, fmt.Errorf("%s=%s is not supported; choose http/protobuf or grpc", variable("PROTOCOL"), protocol)
	case compression != "none" && compression != "gzip":
		return nil, fmt.Errorf("%s=%s is not supported; choose gzip or none", variable("COMPRESSION"), compression)
	case notNumber != nil:
		return nil, fmt.Errorf("%s is not a number of milliseconds", variable("TIMEOUT"))
	}
	r = &Receiver{grpc: protocol == "grpc", gzip: compression == "gzip"}
	if r.headers, err = pairsIn(variable("HEADERS")); err != nil {
		return nil, err
	}
	if r.url, err = endpoint(address, r.grpc); err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	if r.grpc {
		transport.Protocols = new(http.Protocols)
		transport.Protocols.SetHTTP2(true)
		transport.Protocols.SetUnencryptedHTTP2(true)
	}
	transport.TLSClientConfig, err = certificates()
	r.client = &http.Client{Transport: transport, Timeout: time.Duration(milliseconds) * time.Millisecond}
	return r, err
}

func endpoint(address string, grpc bool) (*url.URL, error) {
	// Only the variable for all signals gets the signal's path after one of its own.
	isBase := address == FromEnvironment && variable("ENDPOINT") == "OTEL_EXPORTER_OTLP_ENDPOINT"
	if address == FromEnvironment {
		if address = setting("ENDPOINT"); address == "" {
			return nil, errors.New("-otlp=env needs OTEL_EXPORTER_OTLP_ENDPOINT; set it, or give -otlp a URL")
		}
	}
	to, err := url.Parse(address)
	switch {
	case err != nil || to.Host == "" || to.Scheme != "http" && to.Scheme != "https":
		return nil, errors.New("the receiver's address is not a URL, such as http://localhost:4318")
	case grpc:
		to.Path = grpcPath
	case isBase || to.Path == "" || to.Path == "/":
		to = to.JoinPath("/", httpPath)
	}
	return to, nil
}

func certificates() (*tls.Config, error) {
	config := &tls.Config{}
	if name := setting("CERTIFICATE"); name != "" {
		trusted, err := os.ReadFile(name)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(trusted) {
			return nil, fmt.Errorf("%s: %w", variable("CERTIFICATE"), cmp.Or(err, errors.New("the file has no certificate in PEM")))
		}
	}
	if name := setting("CLIENT_CERTIFICATE"); name != "" {
		own, err := tls.LoadX509KeyPair(name, setting("CLIENT_KEY"))
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", variable("CLIENT_CERTIFICATE"), variable("CLIENT_KEY"), err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}
