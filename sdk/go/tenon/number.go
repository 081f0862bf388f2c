package tenon

import "strconv"

// Most numbers in Redis are a few plain digits. Compiled to WebAssembly,
// strconv's general parsers take longer over those than a command takes to run.

// plainDigits reads up to 15 digits with at most one point among them: as many as
// a float64 holds exactly. The number is digits/scale.
func plainDigits(text string) (digits, scale int64, ok bool) {
	if len(text) == 0 || len(text) > 15 {
		return 0, 0, false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits, scale = digits*10+int64(c-'0'), scale*10
		case c == '.' && scale == 0 && i > 0:
			scale = 1
		default:
			return 0, 0, false
		}
	}
	return digits, scale, true
}

func toInt(text string) (int64, error) {
	if digits, scale, ok := plainDigits(text); ok && scale == 0 {
		return digits, nil
	}
	return strconv.ParseInt(text, 10, 64)
}

func toFloat(text string) (float64, error) {
	if digits, scale, ok := plainDigits(text); ok {
		return float64(digits) / float64(max(scale, 1)), nil // both are exact, so this rounds correctly
	}
	return strconv.ParseFloat(text, 64)
}
