// The cart library updates a document that is stored as JSON. Reflection is slow
// in WebAssembly, so it finds the fields with gjson and copies the rest as it is.
// ../go-stdlib does the same with encoding/json.
package main

import (
	"errors"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("cart")
	tenon.Register("json_update", update)
}

func main() {}

const newCart = `{"visits":0,"items":{},"owner":"ada","currency":"EUR","tags":["new","mobile","eu"]}`

// FCALL json_update 1 <cart> <sku>
type visit struct {
	Cart tenon.Key
	SKU  string
}

// buffer is reused, since calls come one at a time.
var buffer []byte

// update counts a visit to a cart, and sets one of its items.
func update(c *tenon.Call, in visit) (int64, error) {
	stored, err := c.Get(in.Cart)
	if err != nil {
		return 0, err
	}
	cart := newCart
	if !stored.IsNil() {
		cart = stored.String()
	}
	counter, items := gjson.Get(cart, "visits"), gjson.Get(cart, "items")
	if counter.Type != gjson.Number || !items.IsObject() {
		return 0, errors.New("a cart needs a number 'visits' and an object 'items'")
	}
	visits := counter.Int() + 1

	first, second := counter, items
	if second.Index < first.Index {
		first, second = second, first
	}
	out, copied := buffer[:0], 0
	for _, field := range [...]*gjson.Result{&first, &second} {
		out = append(out, cart[copied:field.Index]...)
		if field.Type == gjson.Number {
			out = strconv.AppendInt(out, visits, 10)
		} else {
			out = appendItems(out, items, in.SKU, visits%5+1)
		}
		copied = field.Index + len(field.Raw)
	}
	buffer = append(out, cart[copied:]...) //nolint:gocritic // out is buffer
	return visits, c.Set(in.Cart, buffer)
}

// appendItems copies items, with a new entry for sku.
func appendItems(out []byte, items gjson.Result, sku string, quantity int64) []byte {
	out = append(out, '{')
	for name, item := range items.ForEach {
		if name.Str != sku {
			out = append(append(append(append(out, name.Raw...), ':'), item.Raw...), ',')
		}
	}
	out = append(gjson.AppendJSONString(out, sku), `:{"quantity":`...)
	return append(strconv.AppendInt(out, quantity, 10), `,"price":19.99}}`...)
}
