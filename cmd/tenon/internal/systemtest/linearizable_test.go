package systemtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/tenon-server/tenon/engine/enginetest"
)

var histories = flag.Int("histories", 4, "how many concurrent histories to check")

var accounts = []string{"a", "b", "c"}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// move is a call of a bank's function. Its twist is explained in testdata/bank.
type move struct {
	route            route
	function, twist  string
	from, to, amount int
}

func randomMove(r *rand.Rand, twist string) move {
	pair := r.Perm(len(accounts))
	return move{
		route: pick(r, []route{nil, nil, viaLua, viaWASM}), function: pick(r, []string{"lua_move", "wasm_move"}),
		twist: twist, from: pair[0], to: pair[1], amount: 1 + r.IntN(1000),
	}
}

func (m move) command() []string {
	return m.route.with("FCALL", m.function, "2", accounts[m.from], accounts[m.to], strconv.Itoa(m.amount), m.twist)
}

// bank is the model's state: the balances, and what each client watches.
type bank struct {
	balances [3]int
	watching [clients][3]bool
	broken   [clients]bool
}

const clients = 5

func (b *bank) add(account, amount int) int {
	b.balances[account] += amount
	for client, watching := range b.watching {
		b.broken[client] = b.broken[client] || watching[account]
	}
	return b.balances[account]
}

// action is a command, with its meaning: it changes the model, and reports whether a
// serial server could have given the reply.
type action struct {
	command []string
	explain func(*bank, enginetest.Reply) bool
}

func randomAction(r *rand.Rand) action {
	account, amount := r.IntN(len(accounts)), r.IntN(1000)
	switch r.IntN(6) {
	case 0:
		return action{[]string{"MGET", "a", "b", "c"}, func(b *bank, reply enginetest.Reply) bool {
			return reply.String() == fmt.Sprintf(`["%d" "%d" "%d"]`, b.balances[0], b.balances[1], b.balances[2])
		}}
	case 1:
		return action{pick(r, routes).with("INCRBY", accounts[account], strconv.Itoa(amount)), func(b *bank, reply enginetest.Reply) bool {
			return wasKilled(reply) || reply.String() == fmt.Sprint(":", b.add(account, amount))
		}}
	case 2:
		return action{[]string{"SET", accounts[account], strconv.Itoa(amount), "GET"}, func(b *bank, reply enginetest.Reply) bool {
			old := b.balances[account]
			b.add(account, amount-old)
			return reply.Text == strconv.Itoa(old)
		}}
	}
	m := randomMove(r, pick(r, []string{"none", "none", "none", "linger", "linger", "spin", "fail", "panic"}))
	return action{m.command(), func(b *bank, reply enginetest.Reply) bool {
		switch {
		case wasKilled(reply):
			return true
		case m.twist == "fail" || m.twist == "panic":
			return reply.Type == '-' && strings.Contains(reply.Text, "FAILED on purpose")
		}
		return reply.String() == fmt.Sprintf("[:%d :%d]", b.add(m.from, -m.amount), b.add(m.to, m.amount))
	}}
}

func wasKilled(reply enginetest.Reply) bool {
	return reply.Type == '-' && strings.Contains(reply.Text, "Script killed")
}

// perform does something at random as one client, and returns that with its reply.
func perform(r *rand.Rand, c *enginetest.Conn, client int) (action, enginetest.Reply) {
	switch account := r.IntN(len(accounts)); r.IntN(6) {
	case 0:
		watch := action{[]string{"WATCH", accounts[account]}, func(b *bank, reply enginetest.Reply) bool {
			b.watching[client][account] = true
			return reply.Text == "OK"
		}}
		return watch, c.Do(watch.command...)
	case 1, 2:
		first, second := randomAction(r), randomAction(r)
		return action{append([]string{"MULTI"}, append(first.command, second.command...)...), func(b *bank, reply enginetest.Reply) bool {
			broken := b.broken[client]
			fits := reply.Null == broken && (broken || len(reply.Items) == 2 && first.explain(b, reply.Items[0]) && second.explain(b, reply.Items[1]))
			b.watching[client], b.broken[client] = [3]bool{}, false
			return fits
		}}, transact(c, first.command, second.command)
	default:
		a := randomAction(r)
		return a, c.Do(a.command...)
	}
}

var bankModel = porcupine.Model{
	Init: func() any { return bank{} },
	Step: func(state, input, output any) (bool, any) {
		next := state.(bank)
		fits := input.(action).explain(&next, output.(enginetest.Reply))
		return fits, next
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprint(input.(action).command, " → ", output) },
}

// record has the clients work at once, while another kills whatever it finds running.
func record(t *testing.T, server *enginetest.Server, seed int) (history []porcupine.Operation) {
	killer := server.Dial(t)
	defer killer.Close()
	killer.Expect("+OK", "MSET", "a", "0", "b", "0", "c", "0")
	var mu sync.Mutex
	var group sync.WaitGroup
	began, done := time.Now(), make(chan struct{})
	for client := range clients {
		spawn(t, &group, "client", func(t *testing.T) {
			r, c := rand.New(rand.NewPCG(uint64(seed), uint64(client))), server.Dial(t)
			for range 50 {
				called := time.Since(began)
				a, reply := perform(r, c, client)
				operation := porcupine.Operation{ClientId: client, Input: a, Output: reply, Call: int64(called), Return: int64(time.Since(began))}
				mu.Lock()
				history = append(history, operation)
				mu.Unlock()
			}
		})
	}
	go func() {
		group.Wait()
		close(done)
	}()
	for {
		select {
		case <-done:
			return history
		case <-time.After(rand.N(10 * time.Millisecond)):
			killer.Do("FUNCTION", "KILL")
		}
	}
}

func TestLinearizable(t *testing.T) {
	server := start(t, "dir", t.TempDir())
	loadBanks(t, server.Dial(t))
	seen := map[string]int{"Script killed": 0, "FAILED": 0, "*nil": 0}
	operations := 0
	for seed := range *histories {
		history := record(t, server, seed)
		if result, info := porcupine.CheckOperationsVerbose(bankModel, history, 0); result != porcupine.Ok {
			path := t.ArtifactDir() + "/history.html"
			t.Fatalf("history %d is not linearizable; -artifacts keeps its picture, %s (%v)", seed, path, porcupine.VisualizePath(bankModel, info, path))
		}
		operations += len(history)
		for _, operation := range history {
			for ending := range seen {
				seen[ending] += strings.Count(operation.Output.(enginetest.Reply).String(), ending)
			}
		}
	}
	t.Logf("%d operations, with the endings %v", operations, seen)
	for ending, count := range seen {
		if count == 0 {
			t.Errorf("nothing ended with %s", ending)
		}
	}
}
