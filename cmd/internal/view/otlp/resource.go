package otlp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	resource "go.opentelemetry.io/proto/slim/otlp/resource/v1"

	"latecc/cmd/internal/data/profile"
)

// pairsIn reads a variable that has KEY=VALUE pairs, separated by commas and escaped as in a URL.
func pairsIn(variable string) (map[string]string, error) {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(os.Getenv(variable), ",") {
		key, escaped, found := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		switch key = strings.TrimSpace(key); {
		case key == "" && !found:
		case key == "" || !found || err != nil:
			return nil, fmt.Errorf("%s is not a list of KEY=VALUE; separate them with commas, and escape the values as in a URL", variable)
		default:
			pairs[key] = value
		}
	}
	return pairs, nil
}

func attributesFromEnvironment() (map[string]string, error) {
	attributes, err := pairsIn("OTEL_RESOURCE_ATTRIBUTES")
	if name := os.Getenv("OTEL_SERVICE_NAME"); name != "" && err == nil {
		attributes["service.name"] = name
	}
	return attributes, err
}

func textValue(text string) *common.AnyValue {
	return &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: strings.ToValidUTF8(text, "\ufffd")}}
}

// resourceOf describes the first process. The user's attributes have the last word.
func resourceOf(p *profile.Profile, given map[string]string) *resource.Resource {
	process := &p.Processes[0]
	executable := path.Base(cmp.Or(process.Executable, process.Arguments[0]))
	values := map[string]*common.AnyValue{
		"service.name": textValue(executable), "process.executable.name": textValue(executable), "process.executable.build_id.go": textValue(process.BuildID),
		"process.runtime.name": textValue("go"), "process.runtime.version": textValue(process.GoVersion),
	}
	if len(p.Processes) == 1 {
		values["process.pid"] = &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: int64(process.PID())}}
		values["service.instance.id"] = textValue(fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, process.Lineage, process.BuildID, given["host.name"]))))
	}
	for key, value := range given {
		values[key] = textValue(value)
	}
	out := &resource.Resource{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		out.Attributes = append(out.Attributes, &common.KeyValue{Key: strings.ToValidUTF8(key, "\ufffd"), Value: values[key]})
	}
	return out
}
