// Package replicas copies the recordings of other latecc serves, so that any command can read them.
package replicas

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/store"
)

// Path is where a serve has its recordings, as the parts of a multipart body.
const Path = "/recordings"

// IsURL reports whether a REC argument names a serve.
func IsURL(arg string) bool {
	return strings.HasPrefix(arg, "http://") || strings.HasPrefix(arg, "https://")
}

// A Request says what to ask each serve for.
type Request struct {
	// Timeout is for the whole answer, after the Window.
	Timeout, Window time.Duration
	Collect         bool
}

// Copies are in a temporary folder until Close.
type Copies struct {
	Folder string
	Files  []string
	// Failures has a sentence for each serve that gave nothing.
	Failures []string

	origins map[string]origin // by file
}

type origin struct{ url, name string }

// Close removes the copies. c may be nil.
func (c *Copies) Close() {
	if c != nil {
		_ = os.RemoveAll(c.Folder) // it is temporary
	}
}

// Name gives recordings that were read from the copies the addresses that they came from. c may be nil.
func (c *Copies) Name(recordings []*recording.Recording) {
	for _, r := range recordings {
		if c != nil && c.origins[r.Path].url != "" {
			r.Path, r.Replica = c.origins[r.Path].url, c.origins[r.Path].name
		}
	}
}

// Fetch asks all serves at once. It is an error only if none answers.
func (q Request) Fetch(ctx context.Context, urls []string) (*Copies, error) {
	folder, err := os.MkdirTemp("", "latecc-replicas")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeoutCause(ctx, q.Window+q.Timeout, fmt.Errorf("no answer within %v; -timeout sets the limit", q.Timeout))
	defer stop()
	files, failures := make([][]string, len(urls)), make([]error, len(urls))
	var fetching sync.WaitGroup
	for i, address := range urls {
		if !slices.Contains(urls[:i], address) {
			fetching.Go(func() { files[i], failures[i] = q.fetch(ctx, address, filepath.Join(folder, fmt.Sprint(i+1))) })
		}
	}
	fetching.Wait()

	c := &Copies{Folder: folder, origins: map[string]origin{}}
	for i, address := range urls {
		name := address
		if parsed, err := url.Parse(address); err == nil {
			address, name = parsed.Redacted(), parsed.Host+strings.TrimSuffix(parsed.Path, "/")
		}
		if failed, ok := errors.AsType[*url.Error](failures[i]); ok {
			failures[i] = failed.Err
		}
		for _, file := range files[i] {
			if c.origins[file] = (origin{address, name}); failures[i] == nil {
				c.Files = append(c.Files, file)
			} else {
				_ = os.Remove(file) // the folder goes anyway
			}
		}
		if failures[i] != nil {
			c.Failures = append(c.Failures, fmt.Sprintf("%s is left out: %v", address, failures[i]))
		}
	}
	if len(c.Files) == 0 {
		c.Close()
		return nil, errors.New("no latecc serve gave a recording: " + strings.Join(c.Failures, "; "))
	}
	return c, nil
}

// mostBytes is the largest LATECC_LIMIT, and bounds what one serve can put on the disk.
const mostBytes = 16 << 30

// fetch returns the files that it has made, also with an error.
func (q Request) fetch(ctx context.Context, address, prefix string) (files []string, err error) {
	to, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	query := url.Values{}
	if q.Window > 0 {
		query.Set("seconds", fmt.Sprint(int((q.Window+time.Second-1)/time.Second)))
	}
	if q.Collect {
		query.Set("gc", "1")
	}
	to = to.JoinPath(Path)
	to.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, to.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // then it has no boundary
	if response.StatusCode != http.StatusOK && response.Header.Get("X-Go-Pprof") != "" {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 1000)) // as much as came
		return nil, errors.New(strings.TrimSpace(strings.TrimPrefix(string(reason), "latecc: ")))
	} else if response.StatusCode != http.StatusOK || parameters["boundary"] == "" {
		return nil, fmt.Errorf("it is no latecc serve, or an older one (status %d)", response.StatusCode)
	}
	for parts := multipart.NewReader(io.LimitReader(response.Body, mostBytes), parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) && len(files) > 0 {
			return files, nil
		} else if err != nil {
			return files, err
		}
		files = append(files, fmt.Sprintf("%s-%d%s", prefix, len(files)+1, store.Suffix))
		if err := save(files[len(files)-1], part); err != nil {
			return files, err
		}
	}
}

func save(name string, from io.Reader) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if _, err := store.ReadProcess(name); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), name+": "))
	}
	return nil
}
