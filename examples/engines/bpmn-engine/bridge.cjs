// Drives bpmn-engine for Petrel's command adapter; docs/command-adapter.md has the protocol.
// Usage: node bridge.cjs DIR, where "install" put the engine in DIR.
'use strict';
const { createRequire } = require('node:module');
const { resolve } = require('node:path');
const { createInterface } = require('node:readline');
const { runInNewContext } = require('node:vm');

const { Engine } = createRequire(resolve(process.argv[2], 'package.json'))('bpmn-engine');

// The engine copies its variables into each scope, so those of an instance are
// kept in one object that all the copies refer to.
const variablesOf = (scope) => scope.environment.variables.instance;
const evaluate = (code, scope) => runInNewContext(`(${code})`, { ...variablesOf(scope) });
// A mark has a number without an exponent.
const show = (value) => (typeof value === 'number' ? (value + 0).toLocaleString('en', { useGrouping: false, maximumSignificantDigits: 21 }) : String(value));

// The engine's own ${...} only looks up properties, and it invites a replacement.
const expressions = {
  isExpression: (text) => /^\$\{.*\}$/s.test(text),
  hasExpression: (text) => expressions.isExpression(text),
  resolveExpression: (text, scope) => (expressions.isExpression(text) ? evaluate(text.slice(2, -1), scope) : text),
};

// The engine never yields by itself. A pause after so many scripts lets an endless loop be observed.
const BURST = 100;
const PAUSE_MILLIS = 250;

class Deployment {
  runs = [];
  performed = 0;
  paused = 0;
  stopped = false;
  // running lists the scripts and tasks whose time is passing.
  running = [];
  observed = { kind: 'history', trace: [], marks: {}, overlaps: [], errors: [] };
  // visits counts the runs of each entry of tasks, and waiting lists those that await a complete request.
  visits = {};
  waiting = [];
  completed = [];
  // variables are those of the instance that started last.
  variables = {};

  constructor({ files, scripts = {}, tasks = {} }) {
    this.source = files[0].xml;
    this.scripts = scripts;
    this.tasks = tasks;
  }

  async load() {
    const scripts = {
      register() {},
      getScript: (format, { behaviour: { script: key } }) =>
        ({
          petrel: { execute: (scope, next) => this.perform(this.scripts[key], key, scope, next) },
          'petrel-task': { execute: (scope, next) => this.perform(this.nextRun(key), null, scope, next) },
        })[format],
    };
    const engine = new Engine({ source: this.source, scripts, expressions });
    const [definition] = await engine.getDefinitions();
    definition.on('error', (error) => this.fail(error));
    definition.on('activity.end', ({ id }) => this.completed.push(id));
    return definition;
  }

  nextRun(key) {
    this.visits[key] = Math.min((this.visits[key] ?? -1) + 1, this.tasks[key].length - 1);
    return this.tasks[key][this.visits[key]];
  }

  fail(error) {
    console.error(error.stack ?? String(error));
    const uncaught = error.type === 'BpmnError' || error.inner?.type === 'BpmnError';
    this.observed.errors.push(uncaught ? 'uncaught' : 'runtime');
  }

  // Only a script has a key, by which it may overlap another.
  perform({ waits, millis, returns, set = [], mark = [], log, throw: errorCode }, key, scope, next) {
    const finish = (given) => {
      Object.assign(variablesOf(scope), returns, given);
      try {
        for (const { name, expression } of set) variablesOf(scope)[name] = evaluate(expression, scope);
        for (const { name, expression } of mark) this.observed.marks[name] = show(evaluate(expression, scope));
      } catch (error) {
        return next(error);
      }
      if (log) this.observed.trace.push(log);
      next(errorCode && new scope.BpmnError(errorCode, { errorCode }));
    };
    if (!waits && !millis && ++this.performed % BURST !== 0) return finish();
    if (!waits && !millis) {
      this.paused++;
      return setTimeout(() => (this.paused--, this.stopped || finish()), PAUSE_MILLIS);
    }

    const { environment, content } = scope;
    const work = { id: content.id, key, finish: (given) => (end(), finish(given)) };
    for (const other of key ? this.running : []) if (other.key) this.observed.overlaps.push([key, other.key]);
    const list = waits ? this.waiting : this.running;
    list.push(work);
    const timer = waits ? null : environment.timers.setTimeout(() => work.finish(), millis);
    // A task that the engine interrupts has no effect.
    const owner = this.processes.find((p) => variablesOf(p) === variablesOf(scope) && p.getActivityById(content.id));
    const watch = owner?.broker.subscribeTmp('event', 'activity.leave', (_, left) => left.content.id === content.id && end(), { noAck: true });
    const end = () => {
      if (!list.includes(work)) return;
      if (timer) environment.timers.clearTimeout(timer);
      watch?.cancel();
      list.splice(list.indexOf(work), 1);
    };
  }

  get processes() {
    return this.runs.flatMap((run) => run.getRunningProcesses());
  }

  async complete({ elements, variables }) {
    const work = this.waiting.find(({ id }) => elements.includes(id));
    if (!work) throw new Error(`${elements} is not waiting`);
    work.finish(variables);
  }

  observe({ keys = [] }) {
    const state = { variables: this.variables, completed: this.completed, ended: !this.processes.some((p) => p.isRunning) };
    return { ...this.observed, ...Object.fromEntries(keys.map((key) => [key, state[key]])) };
  }

  // The engine routes messages and signals only within one run of a file, and a
  // run has one instance of each process. So a process joins a run if it can.
  async start(id, variables = {}) {
    const run = this.runs.find((r) => r.isRunning && !r.getProcessById(id).executionId);
    const definition = run ?? (await this.load());
    for (const p of run ? [] : definition.getProcesses()) {
      // It would start all executable processes at once, and none of them by a message.
      p.isExecutable = false;
      p.environment.variables.instance = {};
    }
    const started = definition.getProcessById(id);
    started.environment.variables.instance = this.variables = variables;
    if (run) {
      run.execution._onMessageOutbound('', { fields: {}, properties: {}, content: { source: {}, target: { processId: id } } });
    } else {
      definition.environment.variables.instance = variables; // for the processes that it calls
      this.runs.push(definition);
      definition.run({ processId: id });
    }
    return definition;
  }

  async trigger({ op, element, process: starts, variables = {} }) {
    const awaits = (p) => p.getPostponed().some((api) => waitsFor(api, element));
    let receivers = this.runs.flatMap((run) => run.getRunningProcesses().filter(awaits).map((p) => [run, p]));
    if (op === 'message') receivers = receivers.slice(0, 1);
    for (const [, p] of receivers) Object.assign(variablesOf(p), variables);
    const runs = new Set(receivers.map(([run]) => run));
    if (starts && (op === 'signal' || runs.size === 0)) runs.add(await this.start(starts, variables));
    for (const run of runs) run.signal({ id: element });
  }

  get busy() {
    return this.paused > 0 || this.runs.some((run) => run.environment.timers.executing.some((t) => t.expireAt <= new Date()));
  }

  stop() {
    this.stopped = true;
    for (const run of this.runs) {
      run.stop();
      for (const timer of run.environment.timers.executing) run.environment.timers.clearTimeout(timer);
    }
  }
}

function waitsFor(api, element) {
  const { behaviour, eventDefinitions = [] } = api.owner;
  const refers = (b) => (b.messageRef ?? b.signalRef)?.id === element;
  if (refers(behaviour) || eventDefinitions.some((d) => d.reference?.id === element)) return true;
  return Boolean(api.content.isSubProcess) && api.getPostponed().some((inner) => inner.id !== api.id && waitsFor(inner, element));
}

let deployment;

// What the engine throws while it runs a process is an error of that process.
const guarded = (action) => (request) => action(request).then(() => {}, (error) => deployment.fail(error));
process.on('uncaughtException', (error) => deployment?.fail(error));

const KEYS = ['tasks', 'waits', 'complete', 'variables', 'completed', 'ended'];

const operations = {
  ready: ({ version }) => (version === 1 ? { keys: KEYS } : { error: `this bridge speaks version 1, not ${version}` }),
  async deploy(request) {
    if (request.language !== 'BPMN') return { unsupported: 'anything but a readable BPMN file on bpmn-engine' };
    if (request.files.length > 1) return { unsupported: 'a call into another file on bpmn-engine' };
    deployment = new Deployment(request);
    try {
      for (const p of (await deployment.load()).getProcesses()) p.getActivities();
    } catch (error) {
      return { refused: String(error) };
    }
    return { settles: true };
  },
  start: guarded((request) => deployment.start(request.process, request.variables)),
  message: guarded((request) => deployment.trigger(request)),
  signal: guarded((request) => deployment.trigger(request)),
  complete: guarded((request) => deployment.complete(request)),
  busy: () => ({ busy: deployment.busy }),
  observe: (request) => ({ observed: deployment.observe(request) }),
  undeploy: () => deployment.stop(),
};

const requests = createInterface({ input: process.stdin });
requests.on('close', () => process.exit());
requests.on('line', async (line) => {
  const request = JSON.parse(line);
  let response;
  try {
    response = await (operations[request.op] ?? (() => ({ unsupported: `the request ${request.op}` })))(request);
  } catch (error) {
    response = { error: String(error) };
  }
  console.log(JSON.stringify({ id: request.id, ...response }));
});
