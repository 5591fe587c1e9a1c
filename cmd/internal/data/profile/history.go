package profile

import "latecc/cmd/internal/data/recording"

// A Period is a recording.Period with the profile's functions.
type Period struct {
	*recording.Period
	Calls map[*Function]PeriodCalls
}

// PeriodCalls are a function's. Each time is 0 if it is not known.
type PeriodCalls struct {
	Count               uint64
	Mean, P50, P99, Max float32
}

// A Bound says that every call of a function with some labels was kept, if it took longer than Wall.
type Bound struct {
	Function *Function
	Labels   *recording.LabelSet
	Wall     float64
}
