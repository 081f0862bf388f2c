// Package rdb reads and writes Redis's serialization: whole files, and the payloads
// of DUMP and FUNCTION DUMP. docs/rdb.md says what is read, written and refused.
//
// Nothing that is read is trusted. Every value is checked as it is rebuilt in the
// store's own form, and memory is taken only for bytes that have really arrived.
package rdb

import "hash/crc64"

// Version is the version that is written.
const Version = 11

// The newest versions that are read. Valkey numbers its own from 80, and heads them
// with its own name.
const (
	newestRedis   = 14
	valkeyVersion = 80
)

// A file starts with one of these, and its version in the digits that remain.
const (
	redisMagic  = "REDIS"
	valkeyMagic = "VALKEY"
	magicSize   = 9
)

// firstChecksummed is the first version whose files end with a checksum.
const firstChecksummed = 5

// libraryAux names the AUX fields that hold libraries which other servers cannot load.
const libraryAux = "tenon-library"

// A record that starts with a type is a key and its value.
const (
	typeString         = 0
	typeList           = 1
	typeSet            = 2
	typeZSetText       = 3 // with scores in decimal
	typeHash           = 4
	typeZSet           = 5
	typeModule         = 7
	typeHashZipmap     = 9
	typeListZiplist    = 10
	typeSetIntset      = 11
	typeZSetZiplist    = 12
	typeHashZiplist    = 13
	typeListZiplists   = 14
	typeStream1        = 15
	typeHashListpack   = 16
	typeZSetListpack   = 17
	typeListListpacks  = 18
	typeStream2        = 19 // adds the counts that give a group's lag
	typeSetListpack    = 20
	typeStream3        = 21 // adds when a consumer last got an entry
	typeHashExpiring1  = 22 // Redis and Valkey lay this one out differently
	typeHashExpiring2  = 23
	typeHashExpiring3  = 24
	typeHashListpackEx = 25 // fields that may expire, but need not
	typeStream4        = 26 // adds the state of idempotent producers
	typeStream5        = 27 // adds pending entries that have no owner
	typeArray          = 28
)

// Any other record starts with one of these.
const (
	opExtension     = 0xf3 // a module's note on a key in Redis, a slot on the move in Valkey
	opSlotSizes     = 0xf4
	opFunction      = 0xf5
	opFunctionDraft = 0xf6
	opModuleAux     = 0xf7
	opIdle          = 0xf8
	opFrequency     = 0xf9
	opAux           = 0xfa
	opSizeHint      = 0xfb
	opExpiryMillis  = 0xfc
	opExpirySeconds = 0xfd
	opSelectDB      = 0xfe
	opEnd           = 0xff
)

// The first byte of a length. Below length14 it is the length itself. From
// stringInt8 on, it can only start a string, and says how that is encoded.
const (
	length14    = 0x40
	length32    = 0x80
	length64    = 0x81
	stringInt8  = 0xc0
	stringInt16 = 0xc1
	stringInt32 = 0xc2
	stringLZF   = 0xc3
)

// The flags of an entry in a stream's listpack.
const (
	entryDeleted    = 1
	entrySameFields = 2
)

// chunk is how many bytes are handled at a time.
const chunk = 64 << 10

const checksumSize = 8

// jones is the table for the Jones polynomial, with its bits reversed.
var jones = crc64.MakeTable(0x95ac9329ac4bc9b5)

// checksum extends sum over data. Go inverts the sum before and after; Redis does not.
func checksum(sum uint64, data []byte) uint64 { return ^crc64.Update(^sum, jones, data) }
