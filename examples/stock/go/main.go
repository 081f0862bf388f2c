// The stock library reserves several items for an order: all of them, or none.
// Each item's key holds its stock. There is no code to put back what was taken
// before a shortage: the function is atomic, so its error undoes that.
package main

import (
	"errors"

	"github.com/tenon-server/tenon/sdk/go/tenon"
)

func init() {
	tenon.Library("stock")
	tenon.Register("stock_reserve", reserve)
	tenon.Register("stock_cancel", cancel)
}

func main() {}

// FCALL stock_reserve <1 + n> <order> <item>... <quantity>...
type reservation struct {
	Order      tenon.Key
	Items      []tenon.Key
	Quantities []uint32
}

// reserve returns what is left of each item.
func reserve(c *tenon.Call, in reservation) ([]int64, error) {
	if len(in.Quantities) != len(in.Items) {
		return nil, errors.New("give one quantity for each item")
	}
	reserved, err := c.Exists(in.Order)
	if err != nil {
		return nil, err
	}
	if reserved {
		return nil, tenon.Errorf("RESERVED %s already has a reservation", in.Order)
	}
	left := make([]int64, len(in.Items))
	for i, item := range in.Items {
		quantity := int64(in.Quantities[i])
		if left[i], err = c.IncrBy(item, -quantity); err != nil {
			return nil, err
		}
		if left[i] < 0 {
			return nil, tenon.Errorf("SOLDOUT %s is short by %d", item, -left[i])
		}
		if _, err := c.HIncrBy(in.Order, string(item), quantity); err != nil {
			return nil, err
		}
	}
	return left, nil
}

// FCALL stock_cancel 1 <order>
type cancellation struct {
	Order tenon.Key
}

// cancel puts an order's items back, and returns how many kinds it had.
func cancel(c *tenon.Call, in cancellation) (int, error) {
	held, err := c.HGetAll(in.Order)
	if err != nil {
		return 0, err
	}
	for item, quantity := range held {
		if _, err := c.Do("INCRBY", item, quantity); err != nil {
			return 0, err
		}
	}
	_, err = c.Del(in.Order)
	return len(held), err
}
