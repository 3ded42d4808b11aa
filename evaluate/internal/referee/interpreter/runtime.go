package interpreter

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/tidwall/gjson"
)

//go:embed js
var scripts embed.FS

const (
	// kitPrefix starts the names of our own scripts, which no file of a packet can have.
	kitPrefix = "killpoint:"
	// goja's parser recurses on the Go stack, whose overflow cannot be recovered.
	maxScriptBytes = 200 << 10
	maxCallDepth   = 1000
)

// script is a packet's referee, compiled on first use and kept from one verdict to the next.
type script struct {
	compiled map[string]*goja.Program
	// ask puts a question to the harness.
	ask func(question string) string
}

func (s *script) compile(name string) (*goja.Program, error) {
	if program, ok := s.compiled[name]; ok {
		return program, nil
	}
	var source string
	var found bool
	if own, isOwn := strings.CutPrefix(name, kitPrefix); isOwn {
		text, err := scripts.ReadFile("js/" + own)
		source, found = string(text), err == nil
	} else {
		question, _ := json.Marshal([]string{"packetFile", name})
		answer := gjson.Parse(s.ask(string(question)))
		source, found = answer.Str, answer.Type == gjson.String
	}
	switch {
	case !found:
		return nil, fmt.Errorf("cannot require %q: a referee has only \"killpoint\" and the packet's own files", name)
	case len(source) > maxScriptBytes:
		return nil, fmt.Errorf("%s is over %d KiB: split it and use require", name, maxScriptBytes>>10)
	}
	// Source maps would have the parser read the host's files.
	tree, err := goja.Parse(name, "(function (module, exports, require) {"+source+"\n})", parser.WithDisableSourceMaps)
	if err != nil {
		return nil, err
	}
	program, err := goja.CompileAST(tree, true)
	if err == nil {
		s.compiled[name] = program
	}
	return program, err
}

// runtime is one verdict's JavaScript interpreter.
type runtime struct {
	vm      *goja.Runtime
	script  *script
	modules map[string]*goja.Object
	host    *goja.Object
}

func newRuntime(script *script, start Start) *runtime {
	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetRandSource(rand.New(rand.NewPCG(uint64(start.Seed), 0)).Float64)
	vm.SetTimeSource(func() time.Time { return time.UnixMilli(start.Epoch) })
	r := &runtime{vm: vm, script: script, modules: map[string]*goja.Object{}, host: vm.NewObject()}

	r.offer("seed", start.Seed)
	r.offer("epoch", start.Epoch)
	r.offer("format", start.Format)
	r.offer("toBase64", func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) })
	r.offer("fromBase64", func(encoded string) string {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		return string(decoded)
	})
	r.offer("sha256", func(encoded string) string {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		sum := sha256.Sum256(decoded)
		return hex.EncodeToString(sum[:])
	})
	r.offer("ask", func(call goja.FunctionCall) goja.Value { return r.parseJSON(script.ask(call.Argument(0).String())) })
	return r
}

// offer hands a value to our own scripts, which get it from require("host").
func (r *runtime) offer(name string, value any) {
	_ = r.host.Set(name, value)
}

// require loads a CommonJS module. It panics with a JavaScript exception, as goja expects.
func (r *runtime) require(parent, wanted string) goja.Value {
	name := path.Join(path.Dir(parent), wanted)
	switch own := strings.HasPrefix(parent, kitPrefix); {
	case wanted == "killpoint":
		name = kitPrefix + "kit.js"
	case own && wanted == "host":
		return r.host
	case own && wanted == "referee":
		name = "referee.js"
	case own:
		name = kitPrefix + path.Base(wanted)
	case strings.HasPrefix(name, kitPrefix):
		name = "./" + name
	case path.Ext(name) == "" && strings.HasPrefix(wanted, "."):
		name += ".js"
	}
	if module, ok := r.modules[name]; ok {
		return module.Get("exports")
	}
	program, err := r.script.compile(name)
	if err != nil {
		panic(r.vm.NewTypeError("%s", err))
	}
	module := r.vm.NewObject()
	_ = module.Set("exports", r.vm.NewObject())
	r.modules[name] = module
	wrapper, err := r.vm.RunProgram(program)
	if body, ok := goja.AssertFunction(wrapper); ok && err == nil {
		_, err = body(nil, module, module.Get("exports"), r.vm.ToValue(func(wanted string) goja.Value { return r.require(name, wanted) }))
	}
	if err != nil {
		panic(err)
	}
	return module.Get("exports")
}

// call runs a function, and turns what it throws into an error. The runtime is of no use after one.
// It returns only text, since reading a value can run the referee's code too, in a getter or in toString.
func (r *runtime) call(function goja.Callable, argument goja.Value) (text string, err error) {
	// goja lets through the panics of its built-ins, such as that of an impossible allocation.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("referee.js: the referee broke its interpreter: %v", cause)
		}
	}()
	result, err := function(nil, argument)
	if err == nil {
		text, err = r.read(result.String)
	}
	if err != nil {
		return "", r.describe(err)
	}
	return text, nil
}

// read runs Go code inside a JavaScript call. If that code reaches a script that throws or is interrupted,
// goja then returns an error and does not panic.
func (r *runtime) read(get func() string) (text string, err error) {
	function, _ := goja.AssertFunction(r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		text = get()
		return goja.Undefined()
	}))
	_, err = function(nil)
	return text, err
}

// describe names the innermost line of the packet's own code that an error passed through.
func (r *runtime) describe(err error) error {
	message := "the referee recursed too deeply"
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		message = fmt.Sprint("the referee ", interrupted.Value())
	} else if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		text, _ := r.read(func() string { return thrownText(thrown) })
		message = "the referee threw " + cmp.Or(text, "a value that cannot be read")
	}
	var traced interface{ Stack() []goja.StackFrame }
	if errors.As(err, &traced) {
		for _, frame := range traced.Stack() {
			if at := frame.Position(); at.Filename != "" && !strings.HasPrefix(at.Filename, kitPrefix) {
				return fmt.Errorf("%s:%d: %s", at.Filename, at.Line, message)
			}
		}
	}
	return errors.New("referee.js: " + message)
}

func thrownText(thrown *goja.Exception) string {
	object, isObject := thrown.Value().(*goja.Object)
	if !isObject {
		return thrown.Value().String()
	}
	if object.ClassName() == "Error" {
		if message, ok := object.Get("message").(goja.String); ok {
			return "an error: " + message.String()
		}
	}
	return "an object"
}
