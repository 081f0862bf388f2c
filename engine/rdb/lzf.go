package rdb

// LZF is a series of steps. A first byte below lzfMatch is one less than the number
// of bytes that follow, to be copied as they are. Any other repeats earlier output:
// its top three bits are the length less two, with a further byte to add if all are
// set, and its low five bits and one more byte are the distance back less one.
const (
	lzfMatch     = 1 << 5
	lzfLongMatch = 7
)

// lzfStep reads the step at an offset. distance is zero if the length bytes before
// next are to be copied.
func lzfStep(src []byte, at int) (length, distance, next int) {
	first := int(src[at])
	if first < lzfMatch {
		return first + 1, 0, at + first + 2
	}
	if length, next = first>>5, at+2; length == lzfLongMatch {
		next++
	}
	if next > len(src) {
		return 0, 0, next
	}
	if length == lzfLongMatch {
		length += int(src[at+1])
	}
	return length + 2, first%lzfMatch<<8 + int(src[next-1]) + 1, next
}

// lzfSize returns the size of what src expands to, if it is valid.
func lzfSize(src []byte) (size int) {
	for at := 0; at < len(src); {
		length, _, next := lzfStep(src, at)
		size, at = size+length, next
	}
	return size
}

// lzfExpand reports whether src expands to exactly dst.
func lzfExpand(dst, src []byte) bool {
	out := 0
	for at := 0; at < len(src); {
		length, distance, next := lzfStep(src, at)
		if next > len(src) || distance > out || length > len(dst)-out {
			return false
		}
		end := out + length
		if at = next; distance == 0 {
			out += copy(dst[out:], src[next-length:next])
		}
		for from := out - distance; out < end; { // a match may overlap its own output
			out += copy(dst[out:end], dst[from:out])
		}
	}
	return out == len(dst)
}
