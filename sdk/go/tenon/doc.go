// Package tenon is for writing Tenon functions in Go.
//
// A library is a main package that registers its functions from init:
//
//	func init() {
//		tenon.Library("visits")
//		tenon.Register("hello", hello)
//	}
//
//	func main() {} // never runs
//
//	// FCALL hello 1 <counter> <name>
//	type helloInput struct {
//		Counter tenon.Key
//		Name    string
//	}
//
//	func hello(c *tenon.Call, in helloInput) (string, error) {
//		visits, err := c.Incr(in.Counter)
//		if err != nil {
//			return "", err
//		}
//		return fmt.Sprintf("Hello, %s! Visit %d.", in.Name, visits), nil
//	}
//
// Build it, and load the result:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o visits.wasm
//	redis-cli -x FUNCTION LOAD REPLACE < visits.wasm
//
// No other client's command runs during a call. If the function returns an
// error, panics or is killed, its writes are undone.
//
// The standard library's clocks and randomness are real, and what a function
// prints goes to the server's log. There are no files, sockets or environment.
// Package tenontest runs functions under go test.
package tenon
