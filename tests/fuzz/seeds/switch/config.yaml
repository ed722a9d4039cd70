- set:
    interface:
      swp1-2: &small
        link: {"mtu": 4000}
      swp3: *small
    qos:
      roce: {}
