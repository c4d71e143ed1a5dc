# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: rdmastat
protocol: genetlink
uapi-header: uapi/rdmastat.h

doc: |
  RDMA counters that nldev has no command for. Unless a command is marked
  admin-perm, it is a dump that shows any caller what its namespace may see.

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
        name: no-methods
        doc: ib_uverbs has an unknown layout, so QPs that bypass verbs are not seen.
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
  -
    name: cause
    type: enum
    doc: |
      Why a QP has failed. The values from 1 to 31 are those of enum
      ibv_wc_status.
    entries:
      -
        name: unknown
        doc: The device does not say.
      -
        name: qp-fatal
        value: 32
        doc: As IBV_EVENT_QP_FATAL.
      -
        name: qp-req-err
        doc: As IBV_EVENT_QP_REQ_ERR.
      -
        name: qp-access-err
        doc: As IBV_EVENT_QP_ACCESS_ERR.
  -
    name: acked
    type: enum
    doc: Whether the peer has acknowledged any of a QP's requests.
    entries:
      -
        name: unknown
        doc: That cannot be told.
      -
        name: never
        doc: It has not.
      -
        name: some
        doc: It has.
  -
    name: watch
    type: enum
    doc: How the failures of a device are found.
    entries:
      -
        name: none
        doc: They are not.
      -
        name: driver
        doc: |
          The driver is asked about each QP at its teardown, and on request.
      -
        name: queries
        doc: The same through the provider, which may know the cause.
      -
        name: counters
        doc: |
          The provider is asked about the QPs of a set that counts a failure.
      -
        name: reports
        doc: The provider reports each one.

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
        name: ask-driver
        type: flag
        doc: |
          In a request. Ask about every running QP, where watch is driver or
          queries.
      -
        name: process
        type: string
        doc: The name of the process that made the QP.
      -
        name: qp-type
        type: u32
        doc: As in nldev.
      -
        name: qp-state
        type: u32
        doc: As in nldev. The last that it was asked for or seen in.
      -
        name: age
        type: u64
        doc: |
          How long the QP has or had lived, in milliseconds. Absent if it is
          older than the module.
      -
        name: sgid
        type: binary
        doc: The local GID.
      -
        name: sgid-index
        type: u32
        doc: Its place in the table of the port.
      -
        name: dgid
        type: binary
        doc: The peer's GID. On RoCE v2 that is its IP address.
      -
        name: dlid
        type: u32
        doc: The peer's LID.
      -
        name: dest-qpn
        type: u32
        doc: The number of the peer's QP.
      -
        name: roce
        type: flag
        doc: The connection is on RoCE.
      -
        name: peer-hidden
        type: flag
        doc: |
          It has a peer, which only its owner and a reader with CAP_NET_ADMIN
          may know.
      -
        name: cause
        type: u32
        enum: cause
        doc: Present if the QP has failed.
      -
        name: vendor-err
        type: u32
        doc: As in its completion.
      -
        name: acked
        type: u32
        enum: acked
        doc: At the time of the failure.
      -
        name: rose
        type: string
        doc: |
          If the cause is unknown, the counters of failures that rose in the
          QP's set since it was last known to be good. There are commas between
          them.
      -
        name: serial
        type: u64
        doc: Numbers the failures of a device, from 1 at each load.
      -
        name: time
        type: u64
        doc: When the failure was noticed, in milliseconds since 1970.
      -
        name: failures
        type: binary
        doc: |
          How many of the owner's QPs have failed, as a u32 for each cause.
          Absent if none has.
      -
        name: watch
        type: u32
        enum: watch
        doc: It follows the provider.
      -
        name: dropped
        type: u64
        doc: |
          How many records of failures have gone for lack of room or memory.
      -
        name: pending
        type: u32
        doc: How many QPs are waiting to be asked about.
      -
        name: unchecked
        type: u64
        doc: |
          How many QPs were torn down while firmware would not say if they had
          failed.
      -
        name: owner-bytes
        type: u32
        doc: |
          1 if the port is to count each owner's bytes and packets, or 0. Absent
          if it cannot.
      -
        name: obstacle
        type: string
        doc: Why it cannot, or why it does not at present.
      -
        name: missed-rules
        type: u32
        doc: How many QPs have got no steering rule for that. Absent if none.
      -
        name: ignores-direct
        type: flag
        doc: The provider was told to leave the QPs that bypass verbs alone.
      -
        name: gap
        type: u64
        doc: |
          The longest time between an unload and a load, in milliseconds. Absent
          unless a 32-bit counter may have lost a lap in it.
      -
        name: driver
        type: u32
        doc: |
          The kernel's enum rdma_driver_id. A counter's name can mean different
          things in two drivers.
      -
        name: link-state
        type: u32
        doc: The port's state, as in nldev. Absent until it has been read.
      -
        name: phys-state
        type: u32
        doc: Its physical state, likewise.
      -
        name: rate
        type: u32
        doc: In Mb/s. Drivers make one up for a port that has no signal.
      -
        name: ethernet
        type: flag
        doc: The link layer is Ethernet.
      -
        name: link-lost
        type: flag
        doc: The port has been up and is not, and that was not dismissed.
      -
        name: netdev
        type: string
        doc: The port's interface, if it is in the reader's namespace.
      -
        name: pci
        type: string
        doc: The address of its PCI function, or of a subfunction's parent.
      -
        name: function
        type: string
        doc: The device's PCI function or subfunction. Absent for software.
      -
        name: resets
        type: u32
        doc: |
          How often that function has lost its RDMA device and got it back. If it
          has, time says when it last lost it.
      -
        name: dropped-at
        type: u64
        doc: |
          When the port last ceased to be active, in milliseconds since the epoch.
          Absent if rdmastat has not seen that happen.
      -
        name: returned-at
        type: u64
        doc: When it was active again after that, if it has been.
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
        name: saturated
        type: flag
        doc: It has stopped at its ceiling, and so misses what comes.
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
            - driver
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
            - driver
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
            - driver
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
            - driver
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
            - driver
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
            - driver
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
            - watch
            - pending
            - dropped
            - unchecked
            - ignores-direct
            - gap
            - function
            - resets
            - time
            - owner-bytes
            - obstacle
            - missed-rules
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
            - driver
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
            - failures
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
    -
      name: qp-get
      doc: |
        A message for each QP, whose number is id. Unless no-counters is given,
        the sets are read first, and the dump waits up to 1.5 s for the QPs that
        they cast doubt on.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
            - owner-kind
            - owner-id
            - no-counters
            - ask-driver
        reply:
          attributes:
            - dev-index
            - dev-name
            - driver
            - netns-cookie
            - netns-inode
            - owner-kind
            - owner-id
            - port
            - id
            - qp-type
            - pid
            - process
            - age
            - cause
            - dest-qpn
            - roce
            - dlid
            - dgid
            - sgid-index
            - sgid
            - peer-hidden
            - qp-state
    -
      name: failure-get
      doc: |
        A message for each QP that has failed and is still on record, after the
        same wait. With since, only those that were recorded no longer ago.
      attribute-set: rdmastat
      dump:
        request:
          attributes:
            - dev-index
            - max-age
            - owner-kind
            - owner-id
            - no-counters
            - ask-driver
            - since
        reply:
          attributes:
            - dev-index
            - dev-name
            - driver
            - netns-cookie
            - netns-inode
            - owner-kind
            - owner-id
            - kernel-name
            - cgroup
            - comm
            - uid
            - former-inode
            - port
            - id
            - qp-type
            - pid
            - process
            - age
            - cause
            - dest-qpn
            - roce
            - dlid
            - dgid
            - sgid-index
            - sgid
            - peer-hidden
            - serial
            - time
            - acked
            - vendor-err
            - rose
    -
      name: failure-ntf
      doc: |
        Sent for each failure, to the initial network namespace and to its
        owner's. It has the owner's kind and id, and not its names.
      notify: failure-get
      mcgrp: failures
    -
      name: port-set
      doc: |
        Turn the counting of owners' bytes on or off. The answer comes when the
        running QPs have their steering rules, or none is left.
      attribute-set: rdmastat
      flags: [admin-perm]
      do:
        request:
          attributes:
            - dev-index
            - port
            - owner-bytes
    -
      name: link-get
      doc: |
        A message for each port that has a link, which a representor has not.
        Only the host gets the counters. They are totals, which go on when
        hardware's are cleared.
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
            - driver
            - port
            - link-state
            - phys-state
            - rate
            - ethernet
            - link-lost
            - netdev
            - pci
            - dropped-at
            - returned-at
            - counter
    -
      name: vanished-get
      doc: |
        For the initial namespace, a message for each device that a function
        has lost, and that is neither back nor dismissed. ended says when.
      attribute-set: rdmastat
      dump:
        reply:
          attributes:
            - dev-index
            - dev-name
            - driver
            - function
            - ended
    -
      name: raw-get
      doc: |
        A message for each port, with the counters that both the provider and
        the driver can read, as firmware has them now. With ask-driver they are
        read through the driver. One that cannot be read is left out.
      attribute-set: rdmastat
      flags: [admin-perm]
      dump:
        request:
          attributes:
            - dev-index
            - ask-driver
        reply:
          attributes:
            - dev-index
            - dev-name
            - driver
            - port
            - counter
    -
      name: dismiss
      doc: |
        Forget a device that has vanished, with its totals. With a port, stop
        reporting that it has lost its link. With an owner that has ended, take
        that and its failures off the record.
      attribute-set: rdmastat
      flags: [admin-perm]
      do:
        request:
          attributes:
            - dev-index
            - port
            - owner-kind
            - owner-id

mcast-groups:
  list:
    -
      name: failures
      doc: Joining needs CAP_NET_ADMIN in the socket's network namespace.
