// Package chart draws ratios as horizontal bars, in SVG.
package chart

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"unicode/utf8"
)

// Bar is one ratio, which must be positive.
type Bar struct {
	Label string
	Ratio float64
}

// The page's theme is unknown to an image, so each colour reads on white and on black.
const (
	ink    = "#727c87"
	ahead  = "#2f81f7"
	behind = "#d9730d"
)

// Lengths are in pixels.
const (
	letterWidth = 7
	plotWidth   = 440
	valueWidth  = 50 // beside either end of the plot
	rowHeight   = 24
	barHeight   = 14
	top         = 56
)

// Draw returns the image. The scale is logarithmic and each bar starts at 1×, so that
// half as fast reaches as far left as twice as fast does right.
func Draw(title, subtitle string, bars []Bar) []byte {
	low, high, labelWidth := 0.0, 1.0, 0 // the ends are powers of two
	for _, b := range bars {
		low, high = min(low, math.Log2(b.Ratio)), max(high, math.Log2(b.Ratio))
		labelWidth = max(labelWidth, letterWidth*utf8.RuneCountInString(b.Label))
	}
	x := func(ratio float64) float64 {
		return float64(labelWidth+valueWidth) + plotWidth*(math.Log2(ratio)-low)/(high-low)
	}
	width, bottom := labelWidth+plotWidth+2*valueWidth, top+rowHeight*len(bars)

	var svg bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	text := func(x float64, y int, anchor, style, words string) {
		line(`<text x="%.1f" y="%d" text-anchor="%s"%s>%s</text>`, x, y, anchor, style, html.EscapeString(words))
	}
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="%s">`, width, bottom+rowHeight, ink)
	line(`<title>%s</title>`, html.EscapeString(title))
	text(0, 18, "start", ` font-size="15" font-weight="bold"`, title)
	text(0, 38, "start", ` font-size="12"`, subtitle)
	for power := math.Ceil(low); power <= high; power++ {
		ratio, opacity := math.Exp2(power), 0.2
		if ratio == 1 {
			opacity = 1
		}
		line(`<path d="M%.1f %dV%d" stroke="%s" opacity="%g"/>`, x(ratio), top, bottom, ink, opacity)
		text(x(ratio), bottom+16, "middle", ` font-size="12"`, fmt.Sprintf("%.3g×", ratio))
	}
	for i, b := range bars {
		middle := top + i*rowHeight + rowHeight/2
		colour, anchor, gap := ahead, "start", 5.0
		if b.Ratio < 1 {
			colour, anchor, gap = behind, "end", -gap
		}
		text(0, middle+4, "start", "", b.Label)
		line(`<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="%d"/>`, x(1), middle, x(b.Ratio), colour, barHeight)
		text(x(b.Ratio)+gap, middle+4, anchor, ` font-weight="bold" fill="`+colour+`"`, figure(b.Ratio))
	}
	line("</svg>")
	return svg.Bytes()
}

// figure gives about the digits that hold from run to run.
func figure(ratio float64) string {
	switch {
	case ratio < 1:
		return fmt.Sprintf("%.2f×", ratio)
	case ratio < 10:
		return fmt.Sprintf("%.1f×", ratio)
	}
	return fmt.Sprintf("%.0f×", ratio)
}
