package otlp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"latecc/cmd/internal/data/live"
	"latecc/cmd/internal/data/profile"
	"latecc/cmd/internal/data/profile/merge"
	"latecc/cmd/internal/data/recording"
	"latecc/cmd/internal/data/recording/segments"
	"latecc/cmd/internal/data/store"
	"latecc/runtime/fold"
)

// A Pusher sends each period of some processes once, in order. The history is its queue.
type Pusher struct {
	receiver   *Receiver
	attributes map[string]string
	finder     store.Finder
	paths      []string
	options    profile.Options
	warn       func(string)

	// seen has the processes that are being pushed, or have been.
	seen    map[string]bool
	pushing sync.WaitGroup
}

// NewPusher takes a receiver's address, and REC arguments.
func NewPusher(address string, finder store.Finder, paths []string, options profile.Options, warn func(string)) (*Pusher, error) {
	receiver, err := NewReceiver(address)
	attributes, attributesErr := attributesFromEnvironment()
	if err = errors.Join(err, attributesErr); err != nil {
		return nil, err
	}
	if host, err := os.Hostname(); err == nil && attributes["host.name"] == "" {
		attributes["host.name"] = host
	}
	return &Pusher{receiver: receiver, attributes: attributes, finder: finder, paths: paths, options: options, warn: warn, seen: map[string]bool{}}, nil
}

const (
	// A period lasts ten seconds, and a new process loses only some spans by waiting.
	lookEvery = 5 * time.Second
	// A busy process's log holds less than a second.
	noteSpansEvery = 250 * time.Millisecond
	longestBackoff = 15 * time.Second
	// lastChance is for what is left once the context has ended.
	lastChance = 3 * time.Second
)

// Run pushes until ctx ends.
func (p *Pusher) Run(ctx context.Context) {
	defer p.pushing.Wait()
	started := time.Now()
	// Those that ended before this began count only if they are the latest.
	latest, _ := p.finder.Find(p.paths) // there may be some later
	for again := time.Tick(lookEvery); ; {
		all, _ := store.Finder{All: true}.Find(p.paths)
		for _, process := range slices.Concat(all...) {
			isLatest := slices.ContainsFunc(slices.Concat(latest...), func(other *recording.Process) bool { return other.Path == process.Path })
			if !p.seen[process.Identity()] && (isLatest || process.Alive || process.Seen.After(started)) {
				p.seen[process.Identity()] = true
				p.pushing.Go(func() { p.follow(ctx, process) })
			}
		}
		select {
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

// A feed is the pushing of one process.
type feed struct {
	*Pusher
	// mu is for the follower, which takes down spans also while a request is under way.
	mu       sync.Mutex
	follower *store.Follower
	key      uint64
	next     uint64
	// pending is the encoding of the next part, while the receiver does not take it.
	pending []byte
	part    segments.Part
	said    string
}

// say leaves out what it has just said.
func (f *feed) say(format string, cause error) {
	if message := fmt.Sprintf(format, cause); message != f.said {
		f.said = message
		f.warn(fmt.Sprintf("pushing %s to %v: %s", live.Name(f.follower.Process), f.receiver, message))
	}
}

func (p *Pusher) follow(ctx context.Context, process *recording.Process) {
	follower, err := store.Follow(process)
	if err != nil {
		p.warn(fmt.Sprintf("cannot push %s: %v", live.Name(process), err))
		return
	}
	defer follower.Close()
	f := &feed{Pusher: p, follower: follower, key: fold.HashOf([]byte(p.receiver.String())) | 1}
	f.next = follower.Pushed(f.key)
	follower.NoteSpans()
	defer f.noteSpans()()

	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, stop) })()
	for backoff := time.Second; ; {
		last, wait := ctx.Err() != nil || !follower.Alive(), lookEvery
		if down, is := errors.AsType[outage](f.push(sending)); is && ctx.Err() == nil {
			f.say("%v; it will be tried again", down)
			wait, backoff = max(down.wait, backoff/2+rand.N(backoff/2)), min(2*backoff, longestBackoff)
		} else if backoff = time.Second; last {
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// noteSpans goes on until the function that it returns is called.
func (f *feed) noteSpans() (stop func()) {
	done := make(chan struct{})
	go func() {
		for again := time.Tick(noteSpansEvery); ; {
			select {
			case <-done:
				return
			case <-again:
				f.mu.Lock()
				f.follower.NoteSpans()
				f.mu.Unlock()
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// push sends the periods that have closed, and returns nil or an outage.
func (f *feed) push(ctx context.Context) error {
	for {
		if f.pending == nil {
			if err := f.prepare(); err != nil {
				return outage{error: err}
			} else if f.pending == nil {
				return nil
			}
		}
		err := f.receiver.send(ctx, f.pending)
		if _, down := errors.AsType[outage](err); down {
			return err
		} else if err != nil {
			f.say("%v; that period is not sent again", err)
		}
		f.mu.Lock()
		err = f.follower.SetPushed(f.key, f.part)
		f.mu.Unlock()
		if f.pending, f.next = nil, f.part.Last+1; err != nil {
			f.say("the recording cannot keep how far that has got, so another serve would send its periods again: %v", err)
		}
	}
}

// prepare encodes the next part, if that has closed.
func (f *feed) prepare() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	parts, err := f.follower.PartsFrom(f.next, 2)
	if len(parts) > 0 && parts[0].First < f.next {
		f.say("some periods are lost: %v", errors.New("they have left the history"))
		f.next, parts = parts[0].Last+1, parts[1:]
	}
	if err != nil || len(parts) == 0 || parts[0].Latest {
		return err
	}
	f.follower.NoteSpans()
	r, err := f.follower.Sum(parts[0])
	if err == nil {
		f.part = parts[0]
		f.pending, err = encode(merge.BuildWith(f.options, r), f.attributes)
	}
	return err
}
