package generate

func init() {
	register(family{
		keys: map[string][]string{"bitmap": {"b1", "b2"}},
		pools: map[string]pool{
			"bit":       oneOf("0", "1", "0", "1", "1", "2"),
			"bitoffset": oneOf("0", "1", "7", "8", "13", "63", "100", "777", "20000", "-1", "4294967296"),
			"bitindex":  oneOf("#0", "#1", "#3", "#-1", "#4294967296"),
			"bittype":   oneOf("i1", "u1", "i5", "u5", "i8", "u8", "i16", "u31", "i63", "u63", "i64", "i64", "u64"),
			"bitvalue":  oneOf("0", "1", "-1", "15", "16", "-17", "127", "255", "-128", "4611686018427387904", "9223372036854775807", "-4611686018427387904"),
		},
		templates: map[Comparison][]string{
			Exact: {
				"SETBIT <bitmap> <bitoffset> <bit>", "GETBIT <bitmap> <bitoffset>",
				"BITCOUNT <bitmap> [<index> [<index> [BIT|BYTE]]]", "BITPOS <bitmap> <bit> [<index> [<index> [BIT|BYTE]]]",
				"BITOP AND|OR|XOR|NOT <bitmap> <bitmap>|<string> [<bitmap>]*",
				"BITFIELD <bitmap> [[OVERFLOW WRAP|SAT|FAIL] SET|INCRBY <bittype> <bitoffset>|<bitindex> <bitvalue> [GET <bittype> <bitoffset>]]*",
				"BITFIELD|BITFIELD_RO <bitmap> [GET <bittype> <bitoffset>|<bitindex>]* [SET u8 0 1]",
			},
		},
	})
}
