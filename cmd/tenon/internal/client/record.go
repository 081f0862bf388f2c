package client

import "time"

// record is a map in a reply. A field that is absent, or of another type, reads as zero.
type record map[any]any

func asRecord(reply any) record {
	fields, _ := reply.(map[any]any)
	return fields
}

func field[T any](r record, name string) T {
	value, _ := r[name].(T)
	return value
}

func (r record) text(name string) string { return field[string](r, name) }
func (r record) int(name string) int64   { return field[int64](r, name) }

func (r record) duration(name string) time.Duration { return time.Duration(r.int(name)) }

// each reads an array of records. The result is never nil, which JSON would spell null.
func each[T any](reply any, read func(record) T) []T {
	items, _ := reply.([]any)
	values := make([]T, len(items))
	for i, item := range items {
		values[i] = read(asRecord(item))
	}
	return values
}
