package compile

import (
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

// A Program is a net with the meaning of its inscriptions.
type Program struct {
	Model *petri.Model
	// Definitions is the file or system that it was drawn for.
	Definitions *bpmn.Definitions
	// Inscriptions is indexed by [petri.Inscription].
	Inscriptions []Inscription
	Watches      []*Watch
	Instances    []*Instance
	Visits       []*Visit
	Copies       []*Copy
	Loops        []*Loop
	Channels     []*Channel
	// Environment lists the messages and signals that come from outside, or go there.
	Environment []petri.Remark
	// Rivals has, for a hazard that is about two nodes at once, the one that is not its element.
	Rivals map[petri.Remark]*bpmn.Node
	// Counters is the number of loops, which are numbered from 0.
	Counters int
	// Splits is the number of those with conditions to test.
	Splits int
}

// A Split is a copy of a node that tests conditions, one in each step and for one token at a time.
type Split struct {
	Index int
	Flows []*bpmn.Flow
}

// NoPlace stands for a place that pruning has removed.
const NoPlace petri.Place = -1

// An Instance is a copy of a top-level process, and the owner of its variables.
type Instance struct {
	Index   int
	Process *bpmn.Process
	// Occupied is marked while the copy runs. Transitions that change it are
	// inscribed. It is NoPlace for a process that starts only once.
	Occupied petri.Place
}

// A Watch is a timer, a condition, a computed name or a script that concerns each token on a
// place from the moment it arrives. Transitions that change the place are inscribed.
type Watch struct {
	Index  int
	Anchor petri.Place
	Node   *bpmn.Node
	// Event is nil for the running of a task.
	Event *bpmn.Event
	Site
}

// A Site is where an expression is evaluated.
type Site struct {
	// Instance is nil before a process has started.
	Instance *Instance
	// Iteration is the innermost loop around it, or nil.
	Iteration *Iteration
	// Copy is the innermost scope around it. It is nil before a process has started.
	Copy *Copy
}

// A Copy is one copy of a process or sub-process.
type Copy struct {
	Model *bpmn.Scope
	// Owner is the sub-process or call activity, and Outer its site. Owner is nil for a top-level process.
	Owner *bpmn.Node
	Outer Site
	// Opens and Completes are its first and last transitions. They are known only with [Free.Data] or [Scripted].
	Opens, Completes []petri.Transition
	// Stops end it after an interruption. They are known only with [Scripted], and if Owner has output mappings.
	Stops []petri.Transition

	opens, completes pattern.Tag
	open             *pattern.Place
}

// An Iteration is one copy of the body of a loop or multi-instance activity.
type Iteration struct {
	Counter int
	Loop    *bpmn.Loop
	Outer   *Iteration
	// Ordinal counts the copies of a parallel activity from 1. It is 0 for a
	// sequential one, and Shared if the instances are tokens in one copy.
	Ordinal int
}

// Shared is the ordinal of instances that cannot be told apart.
const Shared = -1

// An Op is a kind of guard and effect.
type Op uint8

// The operations.
const (
	// Pass has no guard and no effect of its own.
	Pass Op = iota
	// Start is the start of the process of Node by the environment.
	Start
	// Receive takes a message from the environment that Node awaits by Event, if not nil.
	Receive
	// Broadcast takes the signal Name from the environment, Signal is the throw of one
	// in the net, and Hear delivers either. Miss passes a listener whose name, in Watch, is another.
	Broadcast
	Signal
	Hear
	Miss
	// Throw is the error or escalation Event of Node.
	Throw
	// StandIn is an Event whose cause the file does not show, and that no test can bring about.
	StandIn
	// Occur is the timer or condition of Watch.
	Occur
	// Perform ends the task Node with its effects, by raising Event if that is set.
	// Watch is nil where the task is one step.
	Perform
	// Route takes Flow at the exclusive gateway Node, or finds none to take.
	Route
	// Test needs Condition to have the truth Value. It is nil on a Flow that the model leaves optional.
	Test
	// Begin starts the loop Iteration. For a parallel one it needs Count
	// instances, and Value marks the most that the net has.
	Begin
	// Iterate starts an iteration without a test. Repeat needs the loop to go on,
	// or if Value is false to end.
	Iterate
	Repeat
	// Finish counts a completed parallel instance, after which the completion
	// condition must have the truth Value.
	Finish
	// Exhaust completes the ad-hoc sub-process Node, in which nothing is left to do.
	Exhaust
	// Opaque is a call that the net does not follow. Value is set if Count, the bound on recursion, is the reason.
	Opaque
	// Deliver takes a message that the net has sent to Node. It is inscribed only with [Free.Data].
	Deliver
)

// A Failure is a way in which a step ends its process instance.
type Failure uint8

// The failures.
const (
	NoFailure Failure = iota
	// Uncaught is an error without a handler, and NoFlow a split without a way on.
	Uncaught
	NoFlow
)

// A Naming is what the code or name of a thrown event must be, and must not be, where expressions decide that.
type Naming struct {
	Is    *bpmn.Subject
	IsNot []*bpmn.Subject
}

// An Inscription is what a transition asks of data and does to it.
type Inscription struct {
	Op Op
	Site
	Node  *bpmn.Node
	Event *bpmn.Event
	Naming
	// Catcher is the event that catches the error or escalation which the step raises, or nil.
	Catcher   *bpmn.Node
	Flow      *bpmn.Flow
	Split     *Split
	Watch     *Watch
	Condition *bpmn.Expression
	// Gateway holds the runtime attributes of a complex gateway.
	Gateway GatewayState
	// Completing marks a test that follows an instance of a multi-instance activity.
	Completing bool
	Name       string
	Value      bool
	Count      int
	Fails      Failure
	// Unless names the assumption that rules the step out, if one does.
	Unless string
}

// The inscriptions that every program has.
const (
	none petri.Inscription = iota
	passing
)

// inscribe returns l with the inscription.
func (c *compiler) inscribe(l label, i Inscription) label {
	l.Inscription = petri.Inscription(len(c.program.Inscriptions))
	c.program.Inscriptions = append(c.program.Inscriptions, i)
	return l
}

func (c *compiler) watch(anchor *pattern.Place, site Site, n *bpmn.Node, e *bpmn.Event) *Watch {
	anchor.Observe(passing)
	w := &Watch{Index: len(c.anchors), Node: n, Event: e, Site: site}
	c.program.Watches, c.anchors = append(c.program.Watches, w), append(c.anchors, anchor)
	return w
}

// locate gives watches, visits and instances their nodes in the finished net.
func (p *Program) locate(built *pattern.Result, anchors, occupancies []*pattern.Place) {
	find := func(place *pattern.Place) petri.Place {
		if id, kept := built.Find(place); kept {
			return id
		}
		return NoPlace
	}
	for i, w := range p.Watches {
		w.Anchor = find(anchors[i])
	}
	for _, v := range p.Visits {
		v.Transitions = built.Tagged(&v.tag)
	}
	for _, c := range p.Copies {
		c.Opens, c.Completes = built.Tagged(&c.opens), built.Tagged(&c.completes)
		if c.open != nil && find(c.open) != NoPlace {
			c.Stops = slices.DeleteFunc(slices.Clone(built.Net.Postset(find(c.open))), func(t petri.Transition) bool {
				return built.Net.TransitionOrigin(t).Role != "open-drain"
			})
		}
	}
	for _, l := range p.Loops {
		l.Ends = built.Tagged(&l.ends)
	}
	for i, instance := range p.Instances {
		instance.Occupied = find(occupancies[i])
	}
}

// InscriptionOf returns that of a transition of the program's net.
func (p *Program) InscriptionOf(t petri.Transition) *Inscription {
	return &p.Inscriptions[p.Model.Net.Inscription(t)]
}
