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
  -
    name: owner
    type: enum
    doc: A kind of owner.
    entries:
      -
        name: host
        doc: What is no other owner's, in the initial network namespace.
      -
        name: netns
        doc: Another network namespace.
      -
        name: cgroup
        doc: A job in the initial one.
      -
        name: kernel
        doc: A module that uses verbs.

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
        doc: The module that owns an MR, or is an owner.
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
        name: owner-kind
        type: u32
        enum: owner
        doc: |
          With owner-id, it asks for one owner. A set, an MR or a flow counter
          object has both if it is a cgroup's or the kernel's.
      -
        name: owner-id
        type: u64
        doc: Not reused for its kind before the next boot. A namespace's is its cookie.
      -
        name: since
        type: u64
        doc: Asks also for owners whose last resource went within so many milliseconds.
      -
        name: no-counters
        type: flag
        doc: Asks for owners without their counters, and so asks no firmware.
      -
        name: cgroup
        type: string
        doc: The path of the job that made the owner's first resource, from the root.
      -
        name: comm
        type: string
        doc: The command that made it.
      -
        name: uid
        type: u32
        doc: The user who did.
      -
        name: started
        type: u64
        doc: When, in milliseconds since 1970.
      -
        name: ended
        type: u64
        doc: When the owner ended, or gave the device back. Absent until then.
      -
        name: former-inode
        type: u32
        doc: That of a namespace which has ended. It may be another's by now.
      -
        name: whole-port
        type: flag
        doc: The owner has or had the device, and so has the port's own counters.
      -
        name: lifespan
        type: u32
        doc: The port's, in milliseconds.
      -
        name: incomplete-jobs
        type: u32
        doc: Other owners whose counts are not whole.
      -
        name: sees-node
        type: flag
        doc: The caller sees every owner and device.
      -
        name: jobs-are-owners
        type: flag
        doc: The parameter "jobs" is on.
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
            - owner-kind
            - owner-id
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
            - owner-kind
            - owner-id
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
            - owner-kind
            - owner-id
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
            - incomplete-jobs
            - family
    -
      name: owner-get
      doc: |
        A message for each port and each owner, the host first. Together they
        make up the port. While an owner has missed-binds or uncounted-qps,
        its counters are lower bounds, and those at zero are left out.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
            - owner-kind
            - owner-id
            - since
            - no-counters
        reply:
          attributes:
            - dev-index
            - dev-name
            - netns-cookie
            - netns-inode
            - owner-kind
            - owner-id
            - kernel-name
            - cgroup
            - comm
            - uid
            - started
            - lifespan
            - ended
            - former-inode
            - whole-port
            - port
            - sets
            - qps
            - uncounted-qps
            - missed-binds
            - counter
    -
      name: caller-get
      doc: |
        One message, with the owner that the calling thread's QPs would have.
      attribute-set: rdmastat
      dump:
        reply:
          attributes:
            - owner-kind
            - owner-id
            - sees-node
            - jobs-are-owners
