# What "petrel hunt" has found on this engine. docs/hunt.md explains each process.
version: 1
scripts:
  activity10: {log: activity10}
  activity1: {log: activity1}
  activity3: {log: activity3}
  activity5: {log: activity5}
  activity6: {log: activity6}
  task11: {log: task11}
  task12: {log: task12}
  task13: {log: task13}
  task15: {log: task15}
  task17: {log: task17}
  task4: {log: task4}
  task7: {log: task7}
  task9: {log: task9}
  undo_activity1: {log: undo_activity1}
  undo_activity3: {log: undo_activity3}
tests:
  - process: standard-loop.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [task7, task7], ended: true}
  - process: escalation-on-task.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [activity1], ended: true}
  - process: two-subscriptions.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: join-counts-tokens.bpmn
    cases:
      - steps:
          - start: {process: p, variables: {go33: false}}
          - expect: {trace: [activity3, task15, task15], ended: false}
  - process: join-counts-merged-tokens.bpmn
    cases:
      - steps:
          - start: {process: p, variables: {go12_0: true}}
          - expect: {trace: [], ended: false}
  - process: join-in-loop.bpmn
    cases:
      - choices:
          xor4: xor4_xor2
        steps:
          - start: {process: p}
          - expect: {trace: [activity10], ended: true}
  - process: join-in-loop-after-split.bpmn
    cases:
      - choices:
          xor4: [xor4_xor3, xor4_end13]
          or7: [or7_task9, []]
        steps:
          - start: {process: p}
          - expect: {trace: [], ended: true}
  - process: join-in-second-round.bpmn
    cases:
      - choices:
          xor2: [xor2_xor1, xor2_end17]
          or3: [[or3_activity5, or3_task16], or3_task16]
        steps:
          - start: {process: p}
          - expect: {trace: [activity5, activity5], ended: true}
  - process: join-after-interruption.bpmn
    cases:
      - tasks:
          task9: {waits: true}
        steps:
          - start: {process: p}
          - wait: 3h0m0s
          - expect: {trace: [task15], ended: true}
  - process: compensates-twice.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [activity3, undo_activity1], ended: true}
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
  - process: own-signal.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [task4], ended: true}
  - process: own-signal-at-end.bpmn
    cases:
      - steps:
          - start: {process: p}
          - expect: {trace: [task11], ended: true}
  - process: own-signal-after-timer.bpmn
    cases:
      - tasks:
          activity1: {waits: true}
        steps:
          - start: {process: p}
          - wait: 5h0m0s
          - expect: {trace: [task7], ended: true}
  - process: join-waits-for-second-token.bpmn
    cases:
      - tasks:
          task13: {waits: true}
          task9: {waits: true}
        steps:
          - start: {process: p, variables: {go12_1: true, go12_3: true}}
          - complete: {task: task9}
          - complete: {task: task13}
          - expect: {trace: [task13, task9], overlap: [task9, task9], ended: true}
  - process: join-counts-and-terminates.bpmn
    cases:
      - tasks:
          task17: {waits: true}
        steps:
          - start: {process: p}
          - complete: {task: task17}
          - expect: {trace: [task17], ended: true}
  - process: join-in-loop-after-boundary.bpmn
    cases:
      - tasks:
          activity5: {waits: true}
        choices:
          xor2: [xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1, xor2_end12, xor2_xor1]
        steps:
          - start: {process: p}
          - complete: {task: activity5}
          - message: {process: p, name: message5}
          - complete: {task: activity5}
          - expect: {trace: [activity5, activity5], ended: false}
  - process: outside-signal.bpmn
    cases:
      - tasks:
          task12: {waits: true}
        steps:
          - start: {process: p}
          - signal: {name: signal}
          - complete: {task: task12}
          - expect: {trace: [task12], ended: true}
