package expr

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// maxRounds bounds the items that one evaluation visits, since quantifiers nest.
const maxRounds = 100_000

// The structured values, which nobody changes once they are made.
type (
	List   struct{ Items []Value }
	Object struct{ Fields map[string]Value }
)

func (*List) value()   {}
func (*Object) value() {}

func (l *List) String() string {
	items := make([]string, len(l.Items))
	for i, v := range l.Items {
		items[i] = describe(v)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (o *Object) String() string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(o.Fields)) {
		fields = append(fields, strconv.Quote(name)+": "+describe(o.Fields[name]))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// IsStructured reports whether v is a list or an object.
func IsStructured(v Value) bool { return is[*List](v) || is[*Object](v) }

func isEmpty(v Value) bool {
	switch v := v.(type) {
	case *List:
		return len(v.Items) == 0
	case *Object:
		return len(v.Fields) == 0
	}
	return v == Null{} || v == String("")
}

// member returns the field or item of base that key names. Outside FEEL a
// missing one is undecided: it depends on the class that an engine reads JSON into.
func (ev evaluator) member(base, key Value) (Value, error) {
	switch base := base.(type) {
	case *Object:
		if !is[String](key) {
			break
		}
		if v, found := base.Fields[key.String()]; found {
			return v, nil
		}
		return ev.mismatch("the property "+key.String(), base)
	case *List:
		if i, ok := key.(Int); ok {
			return ev.item(base, i)
		}
		if ev.dialect == FEEL {
			return ev.project(base, key)
		}
	case Null:
		if ev.dialect != Java {
			return base, nil
		}
	}
	return nil, undecided("the selection of "+describe(key), base)
}

// item counts from 0, but in FEEL from 1 or backwards from -1.
func (ev evaluator) item(l *List, index Int) (Value, error) {
	i, size := index, Int(len(l.Items))
	if ev.dialect == FEEL && i < 0 {
		i += size
	} else if ev.dialect == FEEL {
		i--
	}
	if i < 0 || i >= size {
		return ev.mismatch("the index "+index.String(), l)
	}
	return l.Items[i], nil
}

// project is FEEL's property of a list: the list of its items' properties.
func (ev evaluator) project(l *List, key Value) (Value, error) {
	return ev.list(len(l.Items), func(i int) (Value, error) { return ev.member(l.Items[i], key) })
}

func (ev evaluator) list(size int, item func(int) (Value, error)) (Value, error) {
	err := ev.spend(size)
	l := &List{make([]Value, size)}
	for i := 0; i < size && err == nil; i++ {
		if l.Items[i], err = item(i); is[*List](l.Items[i]) {
			err = dataerr.Unsupportedf("building a list of lists")
		}
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (ev evaluator) spend(rounds int) error {
	if *ev.rounds += rounds; *ev.rounds > maxRounds {
		return dataerr.Unsupportedf("an evaluation that visits more than the limit of %d items", maxRounds)
	}
	return nil
}

// quantify evaluates FEEL's some, whose operator is Or, or every. Engines
// disagree on an item that gives no boolean, unless another one decides.
func (ev evaluator) quantify(t *term, domain Value) (Value, error) {
	l, ok := domain.(*List)
	if !ok {
		return nil, undecided("a quantifier", domain)
	}
	if err := ev.spend(len(l.Items)); err != nil {
		return nil, err
	}
	var doubt error
	decisive, inner := Bool(t.operator == xpath.Or), ev
	for _, item := range l.Items {
		inner.lookup = func(name string) (Value, bool) {
			if name == t.name {
				return item, true
			}
			v, err := ev.lookup.get(name)
			return v, err == nil
		}
		switch v, err := inner.eval(t.operands[1]); {
		case err != nil || v == decisive:
			return v, err
		case !is[Bool](v):
			doubt = undecided("a quantifier", v)
		}
	}
	if doubt != nil {
		return nil, doubt
	}
	return !decisive, nil
}

// callOnList applies a function whose first argument is l, and whose last is x.
func (ev evaluator) callOnList(name string, l *List, x Value) (Value, error) {
	if err := ev.spend(len(l.Items)); err != nil {
		return nil, err
	}
	switch {
	case name == ".size" || name == "count":
		return Int(len(l.Items)), nil
	case name == ".isEmpty":
		return Bool(isEmpty(l)), nil
	case name == ".contains" && is[String](x): // in Java, the Integer 1 is not the Long 1
		return Bool(slices.Contains(l.Items, x)), nil
	case name == "list contains" && !IsStructured(x):
		return Bool(slices.ContainsFunc(l.Items, func(item Value) bool {
			equal, _ := ev.compare(xpath.Equal, item, x)
			return equal == Bool(true)
		})), nil
	case name == "sum" && len(l.Items) > 0:
		var err error
		sum := Value(Int(0))
		for i := 0; i < len(l.Items) && err == nil; i++ {
			sum, err = ev.arithmetic(xpath.Add, sum, l.Items[i])
		}
		return sum, err
	}
	return nil, undecided(name+"()", l)
}
