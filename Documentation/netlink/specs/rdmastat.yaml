# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: rdmastat
protocol: genetlink
uapi-header: uapi/rdmastat.h

doc: |
  RDMA counters that nldev has no command for. Every command is a dump that
  needs no privilege, and shows the caller's network namespace what it may see.

definitions:
  -
    name: state
    type: enum
    doc: How a family's query stands, from best to worst.
    entries:
      -
        name: "off"
        doc: Nothing needs it.
      -
        name: ok
        doc: The last one succeeded, or none has been asked for.
      -
        name: failing
        doc: The last one failed.
      -
        name: silent
        doc: Firmware has kept one waiting for longer than readers wait.
  -
    name: fault
    type: flags
    doc: What has gone wrong on a device, and stays so until the next load.
    entries:
      -
        name: no-table
        doc: The nldev table was not found.
      -
        name: no-binding
        doc: QPs cannot be bound, as ib_core's list of them has an unknown layout.
      -
        name: no-memory
        doc: For lack of memory, something is not listed or not counted.
      -
        name: counts-lost
        doc: A set was released without a last read.

attribute-sets:
  -
    name: rdmastat
    attributes:
      -
        name: pad
        type: pad
      -
        name: dev-index
        type: u32
        doc: As in nldev. A request may have one for each device to dump.
      -
        name: dev-name
        type: string
      -
        name: port
        type: u32
        doc: 0 is the device itself.
      -
        name: netns-cookie
        type: u64
        doc: Not reused before the next boot.
      -
        name: netns-inode
        type: u32
        doc: Absent once the namespace has exited.
      -
        name: sets
        type: u32
      -
        name: qps
        type: u32
      -
        name: uncounted-qps
        type: u32
        doc: QPs that have found no set, and still exist.
      -
        name: missed-binds
        type: u64
        doc: How many QPs have found no set.
      -
        name: counter
        type: nest
        nested-attributes: counter
        multi-attr: true
        doc: A counter that has no value is left out.
      -
        name: id
        type: u32
        doc: Of a set, an MR or a flow counter object.
      -
        name: pid
        type: u32
        doc: Absent if the caller cannot see the process.
      -
        name: kernel-name
        type: string
        doc: The module that owns an MR.
      -
        name: length
        type: u64
        doc: In bytes.
      -
        name: flows
        type: u32
      -
        name: qpn
        type: u32
        multi-attr: true
        doc: At most 256 are listed.
      -
        name: max-age
        type: u32
        doc: |
          Milliseconds by which values may be older than their lifespan. Give
          the time since an earlier dump began, to share its firmware queries.
      -
        name: provider
        type: string
      -
        name: declined
        type: string
        doc: Why the driver's provider did not take the device.
      -
        name: error
        type: u32
        doc: The errno for that. EOPNOTSUPP is no fault.
      -
        name: faults
        type: u32
        enum: fault
      -
        name: max-sets
        type: u32
      -
        name: incomplete-netns
        type: u32
        doc: Namespaces that exist, and have missed a bind.
      -
        name: family
        type: nest
        nested-attributes: family
        multi-attr: true
  -
    name: counter
    attributes:
      -
        name: pad
        type: pad
      -
        name: name
        type: string
      -
        name: value
        type: u64
  -
    name: family
    attributes:
      -
        name: pad
        type: pad
      -
        name: name
        type: string
      -
        name: state
        type: u32
        enum: state
      -
        name: age
        type: u64
        doc: Milliseconds since the oldest good value. Absent without one.
      -
        name: error
        type: u32
        doc: The errno of a failing query.
      -
        name: commands
        type: u64
        doc: Queries sent. For the host only.
      -
        name: errors
        type: u64
        doc: Queries that failed. For the host only.

operations:
  list:
    -
      name: netns-get
      doc: |
        A message for each port and each namespace, other than the host, that
        has used the device.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
        reply:
          attributes:
            - dev-index
            - dev-name
            - netns-cookie
            - netns-inode
            - port
            - sets
            - qps
            - uncounted-qps
            - missed-binds
            - counter
    -
      name: mr-get
      doc: |
        A message for each memory region.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
        reply:
          attributes:
            - dev-index
            - dev-name
            - netns-cookie
            - netns-inode
            - id
            - pid
            - kernel-name
            - length
            - counter
    -
      name: flow-get
      doc: |
        A message for each flow counter object.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
        reply:
          attributes:
            - dev-index
            - dev-name
            - netns-cookie
            - netns-inode
            - id
            - pid
            - flows
            - qps
            - qpn
            - counter
    -
      name: port-get
      doc: |
        A message for each port, with what "rdma stat show" gives, and for the
        host one for a device that has counters of its own.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
        reply:
          attributes:
            - dev-index
            - dev-name
            - port
            - counter
    -
      name: set-get
      doc: |
        A message for each set. It has a pid if auto mode has grouped it by
        that.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
        reply:
          attributes:
            - dev-index
            - dev-name
            - netns-cookie
            - netns-inode
            - port
            - id
            - qps
            - pid
            - counter
    -
      name: status-get
      doc: |
        A message for each port, with its families. That of port 0 also
        describes the device. No firmware is asked.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
        reply:
          attributes:
            - dev-index
            - dev-name
            - port
            - provider
            - declined
            - error
            - faults
            - sets
            - max-sets
            - missed-binds
            - incomplete-netns
            - family
