version: 1
suite: order
scripts:
  checkCredit(): {log: credit}
  sendInvoice(): {log: invoice}
  shipGoods(): {log: ship}
  bookPayment(): {log: book}
  cancelOrder(): {log: cancel}
tests:
  - name: order
    process: order.bpmn
    cases:
      - name: small order
        steps:
          - start: {process: order, variables: {total: 1000}}
          - expect: {trace: [invoice]}
      - name: large order
        steps:
          - start: {process: order, variables: {total: 1001}}
          - expect: {trace: [credit, invoice]}
      - name: paid
        steps:
          - start: {process: order, variables: {total: 80}}
          - message: Payment
          - expect: {trace: [invoice, ship, book]}
