package main

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// A use of a lock is noted by its own goroutine.
type use struct {
	name                  string
	asked, taken, letGoAt time.Duration
}

type user struct{ uses []use }

func (u *user) take(name string, lock func()) {
	asked := now()
	lock()
	u.uses = append(u.uses, use{name: name, asked: asked, taken: now()})
}

func (u *user) letGo() { u.uses[len(u.uses)-1].letGoAt = now() }

// contend runs each job over and over, and gives every moment of every wait to whoever held the lock then.
func contend(length time.Duration, jobs ...func(*user)) {
	users := make([]user, len(jobs))
	var loops []func()
	for i, job := range jobs {
		users[i].uses = make([]use, 0, 1<<15)
		loops = append(loops, func() {
			for end := now() + length; now() < end; {
				job(&users[i])
			}
		})
	}
	runtime.SetMutexProfileFraction(1)
	together(loops...)
	var uses []use
	for _, u := range users {
		uses = append(uses, u.uses...)
	}
	slices.SortFunc(uses, func(a, b use) int { return int(a.letGoAt - b.letGoAt) })
	for _, waiter := range uses {
		first, _ := slices.BinarySearchFunc(uses, waiter.asked, func(u use, t time.Duration) int { return int(u.letGoAt - t) })
		for _, holder := range uses[first:] {
			if holder.letGoAt > waiter.taken {
				break
			}
			account(holder.name, holder.letGoAt-max(holder.taken, waiter.asked))
		}
	}
	addMutexProfile()
}

// addMutexProfile accounts Go's own figures, in its ticks.
func addMutexProfile() {
	records := make([]runtime.BlockProfileRecord, 1024)
	n, _ := runtime.MutexProfile(records)
	for _, record := range records[:n] {
		frames := runtime.CallersFrames(record.Stack())
		frame, more := frames.Next()
		for more && strings.HasPrefix(frame.Function, "sync.") {
			frame, more = frames.Next()
		}
		if strings.HasPrefix(frame.Function, "main.holds") {
			account("go:"+frame.Function, time.Duration(record.Cycles))
		}
	}
}

var lock sync.Mutex

func mutex() {
	contend(time.Second, append(slices.Repeat([]func(*user){holdsBriefly}, 12), holdsLong, holdsAWhile)...)
}

func holdsLong(u *user) {
	u.take("main.holdsLong", lock.Lock)
	time.Sleep(12 * time.Millisecond)
	u.letGo()
	lock.Unlock()
	time.Sleep(5 * time.Millisecond)
}

func holdsAWhile(u *user) {
	u.take("main.holdsAWhile", lock.Lock)
	time.Sleep(4 * time.Millisecond)
	u.letGo()
	lock.Unlock()
	time.Sleep(3 * time.Millisecond)
}

func holdsBriefly(u *user) {
	u.take("main.holdsBriefly", lock.Lock)
	u.letGo()
	lock.Unlock()
	time.Sleep(time.Millisecond)
}

// briefMutex has turns that are too short to be all kept.
func briefMutex() {
	contend(time.Second, append(slices.Repeat([]func(*user){holds100}, 3), holds400, holds400)...)
}

func holds100(u *user) {
	u.take("main.holds100", lock.Lock)
	spin("", 100*time.Microsecond)
	u.letGo()
	lock.Unlock()
	runtime.Gosched()
}

func holds400(u *user) {
	u.take("main.holds400", lock.Lock)
	spin("", 400*time.Microsecond)
	u.letGo()
	lock.Unlock()
	runtime.Gosched()
}

var readersAndWriters sync.RWMutex

// rwmutex has readers queue behind a writer that is itself waiting for a slow reader.
func rwmutex() {
	contend(time.Second, append(slices.Repeat([]func(*user){readsBriefly}, 8), readsLong, writes)...)
}

func readsLong(u *user) {
	u.take("main.readsLong", readersAndWriters.RLock)
	time.Sleep(20 * time.Millisecond)
	u.letGo()
	readersAndWriters.RUnlock()
}

func readsBriefly(u *user) {
	u.take("main.readsBriefly", readersAndWriters.RLock)
	u.letGo()
	readersAndWriters.RUnlock()
	time.Sleep(time.Millisecond)
}

func writes(u *user) {
	u.take("main.writes", readersAndWriters.Lock)
	time.Sleep(4 * time.Millisecond)
	u.letGo()
	readersAndWriters.Unlock()
	time.Sleep(5 * time.Millisecond)
}
