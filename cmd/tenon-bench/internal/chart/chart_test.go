package chart_test

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tenon-server/tenon/cmd/tenon-bench/internal/chart"
)

func TestBarsStartAtOneOnALogarithmicScale(t *testing.T) {
	bars := []chart.Bar{{"<twice> & more", 2}, {"half", 0.5}, {"far ahead", 16}}
	var svg struct {
		Width float64  `xml:"width,attr"`
		Texts []string `xml:"text"`
		Paths []struct {
			D string `xml:"d,attr"`
		} `xml:"path"`
	}
	if err := xml.Unmarshal(chart.Draw("title", "subtitle", bars), &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"<twice> & more", "2.0×", "0.50×", "1×"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("%q is not among %q", want, svg.Texts)
		}
	}
	var lengths []float64
	for _, path := range svg.Paths {
		var from, y, to float64
		if _, err := fmt.Sscanf(path.D, "M%f %fH%f", &from, &y, &to); err == nil && 0 < to && to < svg.Width {
			lengths = append(lengths, to-from)
		}
	}
	if len(lengths) != 3 || lengths[0] <= 0 || math.Abs(lengths[1]+lengths[0]) > 1 || math.Abs(lengths[2]-4*lengths[0]) > 1 {
		t.Errorf("the bars in the image have lengths %v", lengths)
	}
}
