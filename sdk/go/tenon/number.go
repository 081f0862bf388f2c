package tenon

import "strconv"

// Most numbers in Redis are a few plain digits. Compiled to WebAssembly,
// strconv's general parsers take longer over those than a command takes to run.

// exactDigits is how many digits a float64 always holds exactly.
const exactDigits = 15

// plainDigits is small enough to be inlined.
func plainDigits(text string) (n int64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, uint(len(text)-1) < exactDigits
}

func toInt(text string) (int64, error) {
	if n, ok := plainDigits(text); ok {
		return n, nil
	}
	return strconv.ParseInt(text, 10, 64)
}

func toFloat(text string) (float64, error) {
	var digits, scale int64
	i := 0
	for ; i < len(text); i++ {
		if c := text[i]; c-'0' <= 9 {
			digits, scale = digits*10+int64(c-'0'), scale*10
		} else if c == '.' && scale == 0 && i > 0 {
			scale = 1
		} else {
			break
		}
	}
	if i == len(text) && 0 < i && i <= exactDigits {
		return float64(digits) / float64(max(scale, 1)), nil // both are exact, so this rounds correctly
	}
	return strconv.ParseFloat(text, 64)
}
