package recording

import (
	"errors"
	"fmt"
	"time"
)

// A Query says which part of a recording to read, and what to find beyond its sums. The zero value reads the whole run.
type Query struct {
	Range
	// Request has the calls with a label of this value added to the slowest.
	Request string
	History bool
	// Chart is History where the recording has periods, and otherwise nothing.
	Chart bool
	// Spans asks for the log's samples that have a span's ID.
	Spans bool
}

// A Range is a stretch of time. Either end may be zero, for that of the run.
type Range struct{ Since, Until time.Time }

// IsWhole reports whether the range has no ends.
func (r Range) IsWhole() bool { return r.Since.IsZero() && r.Until.IsZero() }

// Takes reports whether a period counts as part of the range. Times are typed to
// the second, so an overlap of less does not, unless that is half of either.
func (r Range) Takes(from, to time.Time) bool {
	least := min(time.Second, to.Sub(from)/2)
	if !r.Since.IsZero() && !r.Until.IsZero() {
		least = min(least, r.Until.Sub(r.Since)/2)
	}
	if r.Since.After(from) {
		from = r.Since
	}
	if !r.Until.IsZero() && r.Until.Before(to) {
		to = r.Until
	}
	return to.Sub(from) >= least
}

// ErrNoPeriods is the answer to a query of the past, from a recording of an older format.
var ErrNoPeriods = errors.New("an older latecc made this recording, which has only the sums of the whole run; build and run the program again")

// An OutOfRangeError says that a recording has nothing of a range, and what it does have.
type OutOfRangeError Range

func (e OutOfRangeError) Error() string {
	return fmt.Sprintf("nothing was recorded in that time; the recording covers %s", Range(e))
}

func (r Range) String() string {
	until := r.Until.Format(time.DateTime)
	if r.Since.Format(time.DateOnly) == r.Until.Format(time.DateOnly) {
		until = r.Until.Format(time.TimeOnly)
	}
	return r.Since.Format(time.DateTime) + " to " + until
}

// A Moment is an end of a range as a user gives it. The zero value is none.
type Moment struct {
	at  time.Time
	ago *time.Duration
	// daily says that only the time of day counts.
	daily bool
}

// Ago is so long before a recording's end.
func Ago(d time.Duration) Moment { return Moment{ago: &d} }

// ParseMoment reads a time of day, or a date and a time. Without a zone it is local.
func ParseMoment(text string) (Moment, bool) {
	for i, form := range []string{"15:04", time.TimeOnly, time.RFC3339, time.DateTime, "2006-01-02T15:04:05"} {
		if at, err := time.ParseInLocation(form, text, time.Local); err == nil {
			return Moment{at: at, daily: i < 2}, true
		}
	}
	return Moment{}, false
}

// In returns the time that a moment means in a run. A time of day is the last that the run had, or else the nearest to it.
func (m Moment) In(run Range) time.Time {
	switch {
	case m.ago != nil:
		return run.Until.Add(-*m.ago)
	case !m.daily:
		return m.at
	}
	onDay := func(days int) time.Time {
		year, month, day := run.Until.Local().Date()
		return time.Date(year, month, day+days, m.at.Hour(), m.at.Minute(), m.at.Second(), m.at.Nanosecond(), time.Local)
	}
	last, next := onDay(0), onDay(1)
	if last.After(run.Until) {
		last, next = onDay(-1), last
	}
	if next.Sub(run.Until) < run.Since.Sub(last) {
		return next
	}
	return last
}
