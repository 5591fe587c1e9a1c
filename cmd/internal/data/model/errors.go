package model

import "latecc/cmd/internal/data/profile"

// Errors are those of a row's calls, and of its CPU and wall time with callees. Each is null if its figure is.
type Errors struct {
	CallsError   *int64 `json:"calls_error"`
	TotalErrorNS *int64 `json:"total_error_ns"`
	WallErrorNS  *int64 `json:"wall_error_ns"`
}

// newErrors takes the row's calls and wall time as it shows them.
func newErrors(p *profile.Profile, e profile.Errors, calls *int64, exact bool, wall *int64) (row Errors) {
	if exact {
		e.Calls = 0
	}
	if p.Timed {
		row.TotalErrorNS = new(Round(e.CPU))
	}
	row.CallsError, row.WallErrorNS = errorOf(calls, e.Calls), errorOf(wall, e.Wall)
	return row
}

func errorOf(figure *int64, margin float64) *int64 {
	if figure == nil {
		return nil
	}
	return new(Round(margin))
}
