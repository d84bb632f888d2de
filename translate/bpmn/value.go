package bpmn

import (
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/xml/xsd"
)

// Blank reports whether there is no expression, or no text in it.
func (e *Expression) Blank() bool { return e == nil || e.Text == "" }

// Dialect returns the one that the text and the language of e suggest.
func (e *Expression) Dialect() expr.Dialect { return expr.Detect(e.Text, e.Language) }

// Parse reads e. Its error has the position.
func (e *Expression) Parse() (*expr.Expr, error) {
	parsed, err := expr.Parse(e.Text, e.Dialect())
	return parsed, dataerr.At(e.Position, err)
}

// Number returns the value of e if that is a constant whole number.
func (e *Expression) Number() (int, bool) {
	if e.Blank() {
		return 0, false
	}
	parsed, err := e.Parse()
	if err != nil {
		return 0, false
	}
	value, constant := parsed.Constant()
	if !constant {
		return 0, false
	}
	n, err := strconv.ParseInt(value.String(), 10, 32)
	if err != nil {
		return 0, false
	}
	return int(n), true
}

// Forever is the number of repetitions of a cycle that states none.
const Forever = -1

// A Schedule says when a timer fires: first at Start or, without one, after
// Period, and then after each further Period.
type Schedule struct {
	Times  int
	Start  *xsd.DateTime
	Period xsd.Duration
}

// ParseSchedule reads the ISO 8601 text of a timer. A cycle has the form
// Rn/period or Rn/start/period, and fires n times.
func ParseSchedule(timing Timing, text string) (Schedule, error) {
	s := Schedule{Times: 1}
	var err error
	if timing == Cycle {
		head, rest, _ := strings.Cut(text, "/")
		count, isCycle := strings.CutPrefix(head, "R")
		if s.Times, text = Forever, rest; count != "" {
			s.Times, err = strconv.Atoi(count)
		}
		if !isCycle || err != nil || s.Times < Forever {
			return s, dataerr.Unsupportedf("a cycle that does not start with R or Rn")
		}
		if start, period, dated := strings.Cut(rest, "/"); dated {
			if s.Start, err = parseDate(start); err != nil {
				return s, dataerr.Unsupportedf("a cycle with an end, or with a start that is no date")
			}
			text = period
		}
	}
	if timing == Date {
		s.Start, err = parseDate(text)
		return s, err
	}
	s.Period, err = parsePeriod(text)
	return s, err
}

func parseDate(text string) (*xsd.DateTime, error) {
	date, err := xsd.ParseDeadline(text)
	return &date, err
}

// parsePeriod reads an xsd:duration, or the weeks that ISO 8601 has as well.
func parsePeriod(text string) (xsd.Duration, error) {
	if number, ok := strings.CutSuffix(strings.TrimPrefix(text, "P"), "W"); ok {
		if weeks, err := strconv.ParseUint(number, 10, 16); err == nil {
			text = "P" + strconv.FormatUint(7*weeks, 10) + "D"
		}
	}
	return xsd.ParseDuration(text)
}
