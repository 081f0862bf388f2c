package rdb

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/tenon-server/tenon/engine/store"
)

// decoder reads values into its builder.
type decoder struct {
	input
	builder store.Builder
	items   items
	name    []byte // a field or member, kept while what goes with it is read
}

// run calls read, and returns the error that made it fail.
func (d *decoder) run(read func()) (err *Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = &Error{Offset: d.offset(), Err: cause.err}
		default:
			panic(cause)
		}
	}()
	read()
	return nil
}

func (d *decoder) value(valueType byte) {
	switch valueType {
	case typeString:
		d.builder.SetString(d.freshString())
	case typeList, typeListZiplist, typeListZiplists, typeListListpacks:
		d.list(valueType)
	case typeSet:
		for range d.start(store.KindSet) {
			distinct(d.builder.AddMember(d.string()))
		}
	case typeSetIntset:
		d.intset()
	case typeSetListpack:
		d.open(store.KindSet, listpack)
		for d.builder.KeepOrder(); d.items.more(); {
			distinct(d.builder.AddMember(d.items.text()))
		}
	case typeZSet, typeZSetText:
		d.zset(valueType)
	case typeZSetZiplist:
		d.smallZSet(ziplist)
	case typeZSetListpack:
		d.smallZSet(listpack)
	case typeHash:
		for range d.start(store.KindHash) {
			d.name = append(d.name[:0], d.string()...)
			distinct(d.builder.AddField(d.name, d.string()))
		}
	case typeHashZiplist:
		d.smallHash(ziplist, false)
	case typeHashListpack:
		d.smallHash(listpack, false)
	case typeHashListpackEx:
		d.millis() // the earliest expiry
		d.smallHash(listpack, true)
	case typeStream1, typeStream2, typeStream3, typeStream4, typeStream5:
		d.stream(valueType)
	default:
		d.refuse(valueType)
	}
}

func (d *decoder) refuse(valueType byte) {
	switch valueType {
	case typeHashExpiring1, typeHashExpiring2, typeHashExpiring3:
		refuseExpiringFields()
	case typeModule:
		unsupported("a value of the module type %s", moduleName(d.length()))
	case typeArray:
		unsupported("an array")
	case typeHashZipmap:
		unsupported("a hash from before Redis 2.6; load and save it with a later Redis first")
	case opExtension:
		unsupported("a module's metadata on a key, or a cluster slot that is being moved")
	default:
		unsupported("a value of the unknown type %d", valueType)
	}
}

func refuseExpiringFields() {
	unsupported("a hash with fields that expire; HPERSIST them first")
}

// moduleName reads the nine characters that lie above the version in a module's ID.
func moduleName(id uint64) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var name [9]byte
	for i := range name {
		name[i], id = alphabet[id>>58], id<<6
	}
	return string(name[:])
}

func distinct(added bool) {
	if !added {
		damaged("a field or member comes twice")
	}
}

// usualElement is a size in bytes that few keys, fields or members fall below.
const usualElement = 8

// start begins a collection whose count comes next, and returns that. The count may
// be false, so the room that is made for it is in proportion to the input.
func (d *decoder) start(kind store.Kind) uint64 {
	count := d.length()
	d.builder.Start(kind, int(min(count, uint64(max(0, d.left())/usualElement))))
	return count
}

// open begins a collection that comes next as one listpack or ziplist.
func (d *decoder) open(kind store.Kind, layout layout) {
	d.builder.Start(kind, 0)
	d.items.open(d.string(), layout)
}

func (d *decoder) list(valueType byte) {
	const plainNode, packedNode = 1, 2
	d.builder.Start(store.KindList, 0)
	if valueType == typeListZiplist {
		d.elements(ziplist)
		return
	}
	for range d.length() {
		switch valueType {
		case typeList:
			d.builder.AddElement(d.string())
		case typeListZiplists:
			d.elements(ziplist)
		default:
			switch d.length() {
			case plainNode:
				d.builder.AddElement(d.string())
			case packedNode:
				d.elements(listpack)
			default:
				damaged("a list has a node of unknown kind")
			}
		}
	}
}

func (d *decoder) elements(layout layout) {
	for d.items.open(d.string(), layout); d.items.more(); {
		d.builder.AddElement(d.items.text())
	}
}

// intset reads a width and a count in four bytes each, and then the integers.
func (d *decoder) intset() {
	data := d.string()
	header := within(data, 0, 8)
	width, count := int(binary.LittleEndian.Uint32(header)), int(binary.LittleEndian.Uint32(header[4:]))
	if data = data[len(header):]; width != 2 && width != 4 && width != 8 || len(data) != width*count {
		damaged("an intset is not of the size that it states")
	}
	for d.builder.Start(store.KindSet, count); len(data) > 0; data = data[width:] {
		d.name = strconv.AppendInt(d.name[:0], signed(data[:width]), 10)
		distinct(d.builder.AddMember(d.name))
	}
}

func (d *decoder) zset(valueType byte) {
	for range d.start(store.KindZSet) {
		d.name = append(d.name[:0], d.string()...)
		if valueType == typeZSet {
			d.addScored(d.name, d.float())
		} else {
			d.addScored(d.name, d.textScore())
		}
	}
}

func (d *decoder) smallZSet(layout layout) {
	for d.open(store.KindZSet, layout); d.items.more(); {
		d.addScored(d.items.text(), d.items.score())
	}
}

func (d *decoder) addScored(member []byte, score float64) {
	if math.IsNaN(score) {
		damaged("a score is not a number")
	}
	distinct(d.builder.AddScored(member, score))
}

// textScore reads a length in one byte, whose last three values are scores themselves.
func (d *decoder) textScore() float64 {
	const firstSpecial = 253
	length := d.byte()
	if length >= firstSpecial {
		return [...]float64{math.NaN(), math.Inf(+1), math.Inf(-1)}[length-firstSpecial]
	}
	text, _ := d.bytes(uint64(length))
	return parseScore(text)
}

// parseScore returns NaN for what is not a number.
func parseScore(text []byte) float64 {
	score, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return math.NaN()
	}
	return score
}

// smallHash reads fields and values, and perhaps an expiry time after each.
func (d *decoder) smallHash(layout layout, withExpiry bool) {
	for d.open(store.KindHash, layout); d.items.more(); {
		distinct(d.builder.AddField(d.items.text(), d.items.text()))
		if withExpiry && d.items.int() != 0 {
			refuseExpiringFields()
		}
	}
}
