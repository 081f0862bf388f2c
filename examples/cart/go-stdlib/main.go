// This is the cart library of ../go, written with encoding/json: shorter, and
// several times slower.
package main

import (
	"encoding/json"
	"errors"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("cart")
	tenon.Register("json_update", update)
}

func main() {}

type cart struct {
	Owner    string          `json:"owner"`
	Currency string          `json:"currency"`
	Visits   int64           `json:"visits"`
	Tags     []string        `json:"tags"`
	Items    map[string]item `json:"items"`
}

type item struct {
	Quantity int64   `json:"quantity"`
	Price    float64 `json:"price"`
}

// FCALL json_update 1 <cart> <sku>
type visit struct {
	Cart tenon.Key
	SKU  string
}

// update counts a visit to a cart, and sets one of its items.
func update(c *tenon.Call, in visit) (int64, error) {
	stored, err := c.Get(in.Cart)
	if err != nil {
		return 0, err
	}
	var basket cart
	if stored.IsNil() {
		basket = cart{Owner: "ada", Currency: "EUR", Tags: []string{"new", "mobile", "eu"}, Items: map[string]item{}}
	} else if err := json.Unmarshal(stored.Bytes(), &basket); err != nil {
		return 0, err
	}
	if basket.Items == nil {
		return 0, errors.New("a cart needs an object 'items'")
	}
	basket.Visits++
	basket.Items[in.SKU] = item{Quantity: basket.Visits%5 + 1, Price: 19.99}
	encoded, err := json.Marshal(basket)
	if err != nil {
		return 0, err
	}
	return basket.Visits, c.Set(in.Cart, encoded)
}
