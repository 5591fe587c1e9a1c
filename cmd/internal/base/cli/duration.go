package cli

import (
	"errors"
	"flag"
	"math"
	"strings"
	"time"
)

// ParseDuration reads what time.ParseDuration does, and days of 24 hours before it, as in 7d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	bad := errors.New("give a time with its unit, such as 30s, 2h or 7d")
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		days, rest = "0", text
	} else if rest == "" {
		rest = "0"
	}
	asHours, daysErr := time.ParseDuration(days + "h")
	d, err := time.ParseDuration(rest)
	if daysErr != nil || err != nil || strings.Trim(days, ".0123456789") != "" || hasDays && (d < 0 || asHours > (math.MaxInt64-d)/24) {
		return 0, bad
	}
	return 24*asHours + d, nil
}

// DurationVar is the flag set's own, with days.
func DurationVar(flags *flag.FlagSet, into *time.Duration, name string, value time.Duration, usage string) {
	*into = value
	flags.Var((*duration)(into), name, usage)
}

type duration time.Duration

func (d *duration) String() string { return time.Duration(*d).String() }

func (d *duration) Set(text string) error {
	parsed, err := ParseDuration(text)
	*d = duration(parsed)
	return err
}
