package rest

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/suite"
)

// A probe is the HTTP server that scripts report to. The engine's own history
// would not do: an error rolls it back, and hides what ran before.
type probe struct {
	server     *http.Server
	url        string
	errorClass string
	transcript *engine.Transcript
	journal    atomic.Pointer[journal]
}

// mostTold is how often the transcript gets the same note.
const mostTold = 10

func listen(env engine.Env, errorClass string) (*probe, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(env.File.PartnerListen.String(), "0"))
	if err != nil {
		return nil, err
	}
	port, secret := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), "/"+rand.Text()
	p := &probe{url: "http://" + net.JoinHostPort(env.File.PartnerHost, port) + secret, errorClass: errorClass, transcript: env.Transcript}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+secret, p.serve)
	p.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go p.server.Serve(listener) // it returns when the server is closed
	return p, nil
}

func (p *probe) newJournal(s *suite.Suite) *journal {
	j := &journal{scripts: s.Scripts, closed: make(chan struct{}), counts: map[note]int{}}
	p.journal.Store(j)
	return j
}

// script returns the Groovy for an entry of the scripts table. The text is the
// same in every case, so that the engine compiles it once.
func (p *probe) script(key string, s instrument.Script) string {
	report := func(phase, more string) string { return p.call(url.Values{"phase": {phase}, "script": {key}}, more) }
	var lines []string
	if s.Duration > 0 {
		lines = append(lines, report("begin", ""))
	}
	for _, a := range s.Set {
		lines = append(lines, assignment(a.Name, a.Expression))
	}
	values := ""
	for _, a := range s.Mark {
		// A list prints null too, and a whole Double must not print as 2.0.
		text := fmt.Sprintf("[%s].collect { it instanceof Number ? new BigDecimal(it.toString()).stripTrailingZeros().toPlainString() : it }.join()", a.Expression)
		values += " + '&mark=' + " + encoded(text)
	}
	lines = append(lines, report("end", values))
	if s.Throw != "" {
		lines = append(lines, p.throw(s.Throw))
	}
	return strings.Join(lines, "\n")
}

// note returns a Groovy expression that reports something, and gives the number of such reports before it.
func (p *probe) note(kind noteKind, text string) string {
	return p.call(url.Values{"note": {string(kind)}, "of": {text}}, "")
}

func (p *probe) call(query url.Values, more string) string {
	address := expr.ToGroovy.Quote(p.url + "?" + query.Encode() + "&definition=")
	return fmt.Sprintf("new URL(%s + %s%s).getText()", address, encoded("execution.getProcessDefinitionId()"), more)
}

func encoded(value string) string { return "URLEncoder.encode(" + value + ", 'UTF-8')" }

func (p *probe) throw(code string) string {
	return fmt.Sprintf("throw new %s(%s)", p.errorClass, expr.ToGroovy.Quote(code))
}

func (p *probe) serve(w http.ResponseWriter, r *http.Request) {
	query, j := r.URL.Query(), p.journal.Load()
	e := entry{definition: query.Get("definition"), script: query.Get("script"), marks: query["mark"]}
	if j != nil && query.Has("note") {
		n := note{e.definition, noteKind(query.Get("note")), query.Get("of")}
		before, goesOn := j.note(n)
		if !goesOn {
			http.Error(w, "stopped by Petrel", http.StatusGone)
			return
		}
		if (n.kind == completed || n.kind == raised) && before < mostTold {
			p.transcript.Add(results.Engine, results.Tester, string(n.kind)+" "+n.text, "")
		}
		fmt.Fprint(w, before)
		return
	}
	if j == nil || j.scripts[e.script] == nil {
		http.NotFound(w, r)
		return
	}
	if query.Get("phase") == "begin" {
		p.transcript.Add(results.Engine, results.Tester, "script "+e.script+" begins", "")
		j.hold(r.Context(), e)
		return
	}
	if len(e.marks) != len(j.scripts[e.script].Mark) {
		http.Error(w, "wrong number of marks", http.StatusBadRequest)
		return
	}
	p.transcript.Add(results.Engine, results.Tester, "script "+e.script+" has run", strings.Join(e.marks, "\n"))
	j.add(e)
}
