# What "petrel hunt" has found on this engine. docs/hunt.md explains each process.
version: 1
scripts:
  activity13: {log: activity13}
  activity3: {log: activity3}
  activity4: {log: activity4}
  activity5: {log: activity5}
  activity6: {log: activity6}
  task10: {log: task10}
  task11: {log: task11}
  task4: {log: task4}
  task6: {log: task6}
  task7: {log: task7}
  task9: {log: task9}
  undo_activity1: {log: undo_activity1}
  undo_task11: {log: undo_task11}
tests:
  - process: standard-loop.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [task7, task7], ended: true}
  - process: stuck-with-timer-handler.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: stuck-with-signal-handler.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: stuck-before-task.bpmn
    cases:
      - tasks:
          activity13: {waits: true}
        steps:
          - start: {process: p}
          - complete: {task: activity13}
          - expect: {trace: [activity13], ended: true}
  - process: join-in-loop.bpmn
    cases:
      - choices:
          xor4: xor4_xor2
        steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: join-after-compensable.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [task11], ended: true}
  - process: two-tokens.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [activity3, activity3], ended: true}
  - process: two-merged-tokens.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [activity3, activity4], ended: true}
  - process: sub-process-compensation.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [undo_activity1], ended: true}
  - process: signal-end-event.bpmn
    cases:
      - tasks:
          task4: {waits: true}
        steps:
          - start: {process: p}
          - expect: {trace: [], overlap: [task4, task4], ended: false}
  - process: join-waits-for-host.bpmn
    cases:
      - tasks:
          activity6: {waits: true}
        choices:
          xor5: [xor5_xor4, xor5_xor2, xor5_xor4, xor5_xor2]
        steps:
          - start: {process: p}
          - signal: {name: signal}
          - complete: {task: activity6}
          - complete: {task: activity6}
          - complete: {task: activity6}
          - expect: {trace: [activity6, activity6, activity6], overlap: [activity6, activity6], ended: true}
  - process: stuck-with-instances.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: join-in-loop-merges.bpmn
    cases:
      - choices:
          or4: [[], or4_task6]
        steps:
          - start: {process: p}
          - expect: {trace: [task6, task6, task9], ended: true}
  - process: join-in-loop-with-another.bpmn
    cases:
      - tasks:
          task10: {waits: true}
        steps:
          - start: {process: p}
          - complete: {task: task10}
          - complete: {task: task10}
          - expect: {trace: [task10, task10], ended: false}
  - process: signal-end-event-in-instances.bpmn
    cases:
      - tasks:
          task7: {waits: true}
        steps:
          - start: {process: p}
          - complete: {task: task7}
          - expect: {trace: [task7], overlap: [task7, task7], ended: true}
  - process: error-past-signal-boundary.bpmn
    cases:
      - tasks:
          activity5: {throw: error}
        steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: instances-outlive-interruption.bpmn
    cases:
      - tasks:
          activity3: {waits: true}
        steps:
          - start: {process: p}
          - signal: {name: signal}
          - wait: 3h
          - expect: {trace: [], overlap: [activity3, activity3], ended: true}
  - process: interrupts-twice.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [task4], ended: true}
  # The engine would go round for ever, so the handler's third run does not throw.
  - process: handler-catches-itself.bpmn
    cases:
      - tasks:
          work: {throw: error}
          repair: [{throw: error}, {throw: error}, {}]
        steps:
          - start: {process: p}
          - expect: {trace: [task4], ended: true}
