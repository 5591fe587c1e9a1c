package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"latecc/cmd/internal/base/cli"
	"latecc/cmd/internal/data/model"
)

func registerPrecision(flags *flag.FlagSet, points *float64) {
	flags.Func("precision", "repeat a test or benchmark until the top rows' shares are known to so many percentage `points`", func(text string) (err error) {
		if *points, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || !(*points >= 0.01 && *points <= 100) {
			return errors.New("give a number of points from 0.01 to 100, such as 1")
		}
		return nil
	})
}

// runToPrecision runs a test again with a higher -count, so that the latest recording is the one that is reported.
func (r *runner) runToPrecision(ctx context.Context, call *cli.Call) (outcome, error) {
	const longest, mostRounds, spare = 2 * time.Minute, 6, 1.3
	args, count := r.target.Args, countIn(r.target.Args)
	for round := 1; ; round++ {
		started := time.Now()
		last, err := r.run(ctx, call, args)
		if err != nil || last.failure != nil || r.precision == 0 {
			return last, err
		}
		points := model.Precision(last.profile)
		// A first run's start-up says little of what a repeat takes.
		more := points * points / (r.precision * r.precision)
		factor := min(spare*more, float64(longest)/float64(time.Since(started)), 200)
		switch {
		case points <= r.precision:
			return last, nil
		case !r.target.Test:
			last.profile.Warn(fmt.Sprintf("the top rows are known to ±%.2f points, not ±%g: only a test or benchmark is repeated, so give the program %.0f times the work", points, r.precision, math.Ceil(more)))
			return last, nil
		case factor < spare || round == mostRounds:
			last.profile.Warn(fmt.Sprintf("the top rows are known to ±%.2f points, not ±%g, after -count=%d; give a higher -count to go on from there", points, r.precision, count))
			return last, nil
		}
		count = int(math.Ceil(float64(count) * factor))
		call.Warn(fmt.Sprintf("the top rows are known to ±%.2f points; running again with -count=%d", points, count))
		args = append([]string{fmt.Sprint("-test.count=", count)}, slices.DeleteFunc(slices.Clone(r.target.Args), isCount)...)
	}
}

func isCount(arg string) bool { return strings.HasPrefix(arg, "-test.count=") }

func countIn(args []string) int {
	count := 1
	for _, arg := range args {
		if n, err := strconv.Atoi(strings.TrimPrefix(arg, "-test.count=")); isCount(arg) && err == nil {
			count = max(n, 1)
		}
	}
	return count
}
