package scripts

import (
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"latecc/cmd/internal/code/plan"
	"latecc/cmd/internal/lab/check"
	"latecc/cmd/internal/lab/compare"
	"latecc/cmd/internal/lab/overhead"
	"latecc/cmd/suites/testbed"
)

// The scripts in script/released use every command, flag, variable and JSON field of release
// 878df65, and pass with that release too. They are never changed to suit a later one.

var (
	experiments = flag.Bool("experiments", false, "also run the released commands that make builds of their own")
	release     = flag.String("release", "", "run the released scripts with the latecc in this `folder`")
)

func TestReleased(t *testing.T) {
	if *release != "" {
		t.Setenv("PATH", *release+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	t.Run("quick", func(t *testing.T) { runScripts(t, "script/released") })
	t.Run("slow", func(t *testing.T) {
		if !*experiments {
			testbed.LeaveTo(t, "released")
		}
		runScripts(t, "script/released/slow")
	})
}

// fields FILE checks the JSON on stdout. Each line of FILE, in script/released/fields, has the path of
// an object, and then NAME:TYPE for its fields. Some object at that path must have a value of that type.
func fields(ts *testscript.TestScript, _ bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	found := map[string]bool{}
	noteValues(found, "", document)
	wantFields(ts, args[0], found)
}

// declared COMMAND FILE is fields for what no script can bring about. It checks the type of the command's result.
func declared(ts *testscript.TestScript, _ bool, args []string) {
	found := map[string]bool{}
	noteTypes(found, "", map[string]reflect.Type{
		"overhead": reflect.TypeFor[overhead.Result](), "check": reflect.TypeFor[check.Result](),
		"compare": reflect.TypeFor[compare.Result](), "plan": reflect.TypeFor[plan.Plan](),
	}[args[0]])
	wantFields(ts, args[1], found)
}

func wantFields(ts *testscript.TestScript, file string, found map[string]bool) {
	var missing []string
	for line := range strings.Lines(ts.ReadFile(filepath.Join(testbed.Root, "testdata", "script", "released", "fields", file))) {
		words := strings.Fields(line)
		for _, field := range words[1:] {
			if path := strings.TrimSuffix(words[0], ".") + "." + field; !found[path] {
				missing = append(missing, path)
			}
		}
	}
	if len(missing) > 0 {
		ts.Fatalf("missing: %s", missing)
	}
}

func noteValues(found map[string]bool, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			noteValues(found, path+"."+name, field)
		}
	case []any:
		found[path+":list"] = true
		for _, element := range value {
			noteValues(found, path+"[]", element)
		}
	case nil:
		found[path+":null"] = true
	default:
		noteTypes(found, path, reflect.TypeOf(value))
	}
}

func noteTypes(found map[string]bool, path string, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer:
		noteTypes(found, path, t.Elem())
	case reflect.Slice:
		noteTypes(found, path+"[]", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				noteTypes(found, path+"."+name, field.Type)
			} else if name == "" && field.Anonymous {
				noteTypes(found, path, field.Type)
			}
		}
	case reflect.String, reflect.Bool:
		found[path+":"+t.Kind().String()] = true
	default:
		found[path+":number"] = t.ConvertibleTo(reflect.TypeFor[float64]())
	}
}

// get LOG PATH [HOST] asks the latecc serve that writes to LOG, and puts the answer on stdout.
func get(ts *testscript.TestScript, negated bool, args []string) {
	var address string
	for deadline := time.Now().Add(time.Minute); address == "" && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		log, _ := os.ReadFile(ts.MkAbs(args[0])) // it may not exist yet
		address = regexp.MustCompile(`http://(localhost|127\.0\.0\.1):\d+`).FindString(string(log))
	}
	request, err := http.NewRequest(http.MethodGet, address+args[1], nil)
	if ts.Check(err); len(args) > 2 {
		request.Host = args[2]
	}
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), response.Body)
	if ts.Check(err); negated == (response.StatusCode == http.StatusOK) {
		ts.Fatalf("the status is %s", response.Status)
	}
}
