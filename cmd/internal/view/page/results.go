package page

import (
	"io"
	"math"
	"slices"

	"latecc/cmd/internal/base/display"
)

// A Document is the result of an experiment.
type Document struct {
	Title    string    `json:"title"`
	Facts    []string  `json:"facts"`
	Warnings []string  `json:"warnings"`
	Sections []Section `json:"sections"`
}

// A Section shows those of its parts that are not empty, in this order.
type Section struct {
	Heading string         `json:"heading"`
	Text    string         `json:"text"`
	Ratios  []Ratio        `json:"ratios"`
	Runs    []Series       `json:"runs"`
	Pairs   *Pairs         `json:"pairs"`
	Table   *display.Table `json:"table"`
}

// A Ratio is drawn with its interval, against a line at 1.
type Ratio struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
	Lo    float64 `json:"lo"`
	Hi    float64 `json:"hi"`
}

// A Series is drawn as a dot for each run's time.
type Series struct {
	Label string    `json:"label"`
	NS    []float64 `json:"ns"`
}

// Pairs of times are drawn on logarithmic axes, against the diagonal.
type Pairs struct {
	XLabel string  `json:"x_label"`
	YLabel string  `json:"y_label"`
	Points []Point `json:"points"`
}

// A Point is two times, in nanoseconds.
type Point struct {
	Label string  `json:"label"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
}

// Results writes the page of an experiment. A ratio that is not a number, or has no bounds, is not drawn.
func Results(w io.Writer, doc *Document) error {
	drawn := *doc
	drawn.Sections = slices.Clone(doc.Sections)
	for i, section := range drawn.Sections {
		drawn.Sections[i].Ratios = slices.DeleteFunc(slices.Clone(section.Ratios), func(r Ratio) bool {
			sum := r.Value + r.Lo + r.Hi
			return math.IsNaN(sum) || math.IsInf(sum, 0)
		})
	}
	data, err := encode(&drawn)
	if err != nil {
		return err
	}
	return resultsPage.write(w, doc.Title, data)
}
