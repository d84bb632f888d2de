tests:
  - process: purchase-order.bpel
    partners:
      shipper: {rules: [{operation: requestShipping, reply: {value: 12}}]}
    cases:
      - steps:
          - send: {operation: placeOrder, as: order, body: '<order xmlns="urn:petrel:examples:purchase-order"><address>Berlin</address><quantity>3</quantity></order>'}
          - send: {operation: deliverSchedule, value: 2027-01-15}
          - send: {operation: deliverInvoice, value: 42}
          - {await: order, expect: {value: 42}}
