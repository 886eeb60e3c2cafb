openapi: 3.1.0
info:
  title: Weir
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    Reads show one shard after its last committed tick. Later versions add routes, members and enum
    values: pass over those that you do not know. Amounts are in cores, cards, bytes and bits a
    second. In a name within a path, write `/` as `%2F`.
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []
  - {}

paths:
  /:
    get:
      operationId: dashboard
      summary: The dashboard.
      security: []
      responses:
        "200": {description: Its page., content: {text/html: {schema: {type: string}}}}
  /static/{name}:
    get:
      operationId: dashboardFile
      summary: A file of the dashboard.
      security: []
      parameters: [{$ref: "#/components/parameters/name"}]
      responses:
        "200": {description: The file., content: {"*/*": {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /healthz:
    get:
      operationId: health
      summary: Whether the process is alive. It does not depend on Kafka.
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {type: object, required: [alive], properties: {alive: {const: true}}}
  /readyz:
    get:
      operationId: readiness
      summary: Whether this process owns a shard whose loop is turning.
      security: []
      responses:
        "200":
          description: It does.
          content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}
        "503":
          description: It is restoring, a standby, or stalled.
          content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics. The token must be bound to no pool.
      responses:
        "200": {description: In the text format., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/openapi.yaml:
    get:
      operationId: description
      summary: This file.
      security: []
      responses:
        "200": {description: The file., content: {application/yaml: {schema: {type: string}}}}
  /v1/status:
    get:
      operationId: status
      summary: This process, its shards, and what the caller may do. A standby answers it too.
      responses:
        "200":
          description: The status.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/overview:
    get:
      operationId: overview
      summary: Counts of jobs, tasks, nodes and links.
      parameters:
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/jobs:
    get:
      operationId: listJobs
      summary: Live jobs, and the last 10,000 that ended.
      parameters:
        - $ref: "#/components/parameters/job"
        - name: state
          in: query
          description: Only these. Every enum in a query takes any letter case.
          schema: {$ref: "#/components/schemas/JobState"}
        - name: reason
          in: query
          description: Only those with this reason.
          schema: {$ref: "#/components/schemas/Reason"}
        - $ref: "#/components/parameters/pool"
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/search"
        - name: sort
          in: query
          description: "`queue` has the waiting first, by priority and then by age. `gpu` is by booked GPUs."
          schema: {type: string, enum: [queue, name, recent, gpu], default: queue}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Jobs"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/jobs/{name}:
    get:
      operationId: showJob
      summary: A job's state, why it is there, its places and its latest decisions.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: The run that is named, or else the latest.
          content: {application/json: {schema: {$ref: "#/components/schemas/JobDetails"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/jobs/{name}/explanation:
    get:
      operationId: explainJob
      summary: What every node says now to a task that waits or cannot move.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/run"
        - name: task
          in: query
          description: Which task, from 0.
          schema: {type: integer, minimum: 0}
        - $ref: "#/components/parameters/places"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: It has a `choice` only where one is open.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Explanation"}}
            text/plain: {schema: {type: string}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/nodes:
    get:
      operationId: listNodes
      summary: Nodes.
      parameters:
        - $ref: "#/components/parameters/cluster"
        - $ref: "#/components/parameters/standing"
        - name: label
          in: query
          description: "`key=value`, or a key alone."
          schema: {type: string}
        - $ref: "#/components/parameters/search"
        - name: sort
          in: query
          description: "`link` has the worst link first, `booked` the most booked accelerators."
          schema: {type: string, enum: [name, link, booked], default: name}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Nodes"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/nodes/{name}:
    get:
      operationId: showNode
      summary: A node with its cards, links and tasks.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: The node.
          content: {application/json: {schema: {$ref: "#/components/schemas/NodeDetails"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/cards:
    get:
      operationId: listCards
      summary: Cards, by node. `search` looks at the node's name.
      parameters:
        - $ref: "#/components/parameters/cluster"
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/standing"
        - name: kind
          in: query
          description: Only this kind.
          schema: {$ref: "#/components/schemas/CardKind"}
        - name: model
          in: query
          description: Only this model.
          schema: {type: string}
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Cards"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/links:
    get:
      operationId: listLinks
      summary: Links. An empty `node` gives the shared ones.
      parameters:
        - $ref: "#/components/parameters/cluster"
        - $ref: "#/components/parameters/node"
        - name: condition
          in: query
          description: Only these.
          schema: {$ref: "#/components/schemas/Condition"}
        - $ref: "#/components/parameters/search"
        - name: sort
          in: query
          description: "`worst` is by condition and then by load."
          schema: {type: string, enum: [worst, name], default: worst}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Links"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/links/{name}:
    get:
      operationId: showLink
      summary: A link with its tasks and its last hour. Without `node`, a shared link.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: The link.
          content: {application/json: {schema: {$ref: "#/components/schemas/LinkDetails"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/pools:
    get:
      operationId: listPools
      summary: The pools that are configured or in use, each before its children.
      parameters:
        - $ref: "#/components/parameters/pool"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pools"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/loans:
    get:
      operationId: listLoans
      summary: The nodes of leased clusters as borrowers see them, those being reclaimed first.
      parameters:
        - $ref: "#/components/parameters/cluster"
        - name: state
          in: query
          description: Only these.
          schema: {$ref: "#/components/schemas/LoanState"}
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Loans"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/rentals:
    get:
      operationId: listRentals
      summary: Overflow nodes, the newest first. Ended ones come last, and stay for a day or more.
      parameters:
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Rentals"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/forecasts:
    get:
      operationId: listForecasts
      summary: Services' loads, then owners' use of lending nodes. With `node` or `job`, their history.
      parameters:
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/job"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Forecasts"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/migrations:
    get:
      operationId: listMigrations
      summary: Migrations under way and the last 2,000 that ended, the newest first.
      parameters:
        - name: state
          in: query
          description: Only these.
          schema: {$ref: "#/components/schemas/MigrationState"}
        - $ref: "#/components/parameters/job"
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Migrations"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/migrations/{id}:
    get:
      operationId: showMigration
      summary: One migration, by the id of its PRECOPY.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: The migration.
          content: {application/json: {schema: {$ref: "#/components/schemas/MigrationDetails"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/matrix:
    get:
      operationId: matrix
      summary: The capacity matrix, for the busiest classes of request. At most 200 nodes a page.
      parameters:
        - $ref: "#/components/parameters/cluster"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/job"
        - name: classes
          in: query
          description: How many columns.
          schema: {type: integer, minimum: 1, maximum: 32, default: 8}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page of nodes.
          content: {application/json: {schema: {$ref: "#/components/schemas/Matrix"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/heatmap:
    get:
      operationId: heatMap
      summary: A few figures of every node, in columns.
      parameters:
        - $ref: "#/components/parameters/cluster"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: All nodes.
          content: {application/json: {schema: {$ref: "#/components/schemas/HeatMap"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/decisions:
    get:
      operationId: listDecisions
      summary: The last 50,000 decisions, the newest first.
      parameters:
        - $ref: "#/components/parameters/job"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/pool"
        - $ref: "#/components/parameters/decisionKind"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Decisions"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/decisions/{id}/explanation:
    get:
      operationId: explainDecision
      summary: Reopens the journal at a decision. The token must be bound to no pool.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/places"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: The choice that there was.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Explanation"}}
            text/plain: {schema: {type: string}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/stream:
    get:
      operationId: stream
      summary: Decisions as they are committed, as server-sent events.
      parameters:
        - $ref: "#/components/parameters/job"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/node"
        - $ref: "#/components/parameters/pool"
        - $ref: "#/components/parameters/decisionKind"
        - name: after
          in: query
          description: Begin after this tick, and not now. The header `Last-Event-ID` overrides it.
          schema: {type: integer, minimum: 0}
        - $ref: "#/components/parameters/shard"
      responses:
        "200":
          description: |
            Each `data` is a Decision. An `id` is a tick that has been sent in full. An event of type
            `gap` says that decisions are no longer kept, up to the tick in its `until`.
          content: {text/event-stream: {schema: {type: string}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}
  /v1/events:
    post:
      operationId: postEvent
      summary: Takes one event into a tick, and answers once that is committed.
      description: After a 503 or a 504 the event may have been taken. Posting it again is safe.
      parameters:
        - $ref: "#/components/parameters/shard"
      requestBody:
        required: true
        description: A weir.v1.Event of events.proto, of at most 512 KiB.
        content:
          application/json:
            schema: {type: object, additionalProperties: true}
            example: {submit: {job: train, resources: {gpu: 1}}}
          application/x-protobuf: {}
      responses:
        "200":
          description: It is in the journal.
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
        "307": {$ref: "#/components/responses/Standby"}
        default: {$ref: "#/components/responses/Refusal"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The secret of one of `http.tokens`. None is needed where there are none.

  parameters:
    name: {name: name, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}, example: 17-0}
    shard:
      name: shard
      in: query
      description: Needed where the process has several.
      schema: {type: string}
    limit:
      name: limit
      in: query
      description: The most items in the page.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    cursor:
      name: cursor
      in: query
      description: The `next` of the page before, with the same other parameters.
      schema: {type: string}
    search:
      name: search
      in: query
      description: A part of the name, in any letter case.
      schema: {type: string}
    job:
      name: job
      in: query
      description: Only this job.
      schema: {type: string}
    run:
      name: run
      in: query
      description: Only this run. It may be empty.
      schema: {type: string}
    node:
      name: node
      in: query
      description: Only this node.
      schema: {type: string}
    cluster:
      name: cluster
      in: query
      description: Only this cluster.
      schema: {type: string}
    pool:
      name: pool
      in: query
      description: Only this pool and those beneath it.
      schema: {type: string}
    standing:
      name: state
      in: query
      description: Only these.
      schema: {$ref: "#/components/schemas/Standing"}
    decisionKind:
      name: kind
      in: query
      description: Only those with this payload.
      schema:
        {type: string,
         enum: [place, release, status, reject, pong, migrate, notice, throttle, provision]}
    places:
      name: places
      in: query
      description: How many of the best places to show.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 5}
    format:
      name: format
      in: query
      description: "`text` is what `weir explain` prints."
      schema: {type: string, enum: [json, text], default: json}

  responses:
    Standby:
      description: This process is a standby. `Location` is the same request at the owner.
      content:
        application/json:
          schema:
            type: object
            required: [error, owner]
            properties: {error: {type: string}, owner: {type: string}}
    Refusal:
      description: |
        400 malformed, 401 no or a wrong token, 403 not allowed, 404 not found, 405 another method,
        408 sent too slowly, 409 not on this shard, 413 and 431 too large, 415 a wrong type,
        422 ruled out by the shard's state, 429 too many at once, 503 no owner, 504 no answer in time.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string, description: For people. Its wording may change.}
              field: {type: string, description: The parameter or the event's field at fault.}

  schemas:
    JobState:
      type: string
      enum: [WAITING, RUNNING, SUCCEEDED, FAILED, CANCELLED, DROPPED]
    Reason:
      description: As in decisions.proto.
      type: string
      enum: [NO_NODES, NO_MATCH, TOO_LARGE, NO_FIT, CONGESTED, STALE, UNHEALTHY, BACKOFF, STARTING,
        TASK_FAILED, CORDONED, NODE_SILENT, OVER_LIMIT, NOT_RESERVED, CONSTRAINED, HOLDING,
        PREEMPTING, DEPENDENCY, PARENT_FAILED, UPGRADING, UPGRADE_STOPPED, FORBIDDEN, NOT_LENT,
        DEFERRED]
    Standing:
      description: Of a node or a card.
      type: string
      enum: [READY, DRAINED, UNHEALTHY, SUSPECT, RETURNING, LOST]
    Condition:
      description: |
        CONGESTED: its traffic is 90% of its usable rate or more, or a task is outside its limits by
        its fault, or is forecast to be. RISING: its forecast, or a jump that is not yet
        confirmed, is that high.
      type: string
      enum: [OK, RISING, STALE, CONGESTED, DOWN]
    CardKind:
      type: string
      enum: [gpu, fpga, npu, nic]
    MigrationState:
      description: An INTERRUPTED one lost its task, its source or its target between two steps.
      type: string
      enum: [MOVING, DONE, ABORTED, INTERRUPTED]
    Amounts: {type: object, additionalProperties: {type: number}, description: By resource.}
    Counts: {type: object, additionalProperties: {type: integer}}

    Stamp:
      type: object
      required: [tick, time]
      properties:
        tick: {type: integer, description: The last committed one.}
        time:
          {type: string, format: date-time,
           description: That tick's. An idle shard has no ticks.}
    Page:
      allOf:
        - $ref: "#/components/schemas/Stamp"
      type: object
      required: [total, next]
      properties:
        total: {type: integer, description: Of all pages.}
        next: {type: [string, "null"], description: The cursor of the next page.}
    Shard:
      type: object
      required: [name, role, owner, stalled, shadow_of, epoch, tick]
      properties:
        name: {type: string}
        role: {type: string, enum: [RESTORING, STANDBY, OWNER]}
        owner: {type: [string, "null"], description: "The owner's URL, where it is known."}
        stalled: {type: boolean, description: Its loop has not turned for 30 s.}
        shadow_of: {type: [string, "null"]}
        epoch: {type: integer}
        tick: {type: integer}
    Readiness:
      type: object
      required: [ready, shards]
      properties:
        ready: {type: boolean}
        shards: {type: array, items: {$ref: "#/components/schemas/Shard"}}
    Status:
      type: object
      required: [version, token, role, pool, shards]
      properties:
        version: {type: string}
        token: {type: [string, "null"], description: The name of the caller's.}
        role: {type: string, enum: [read, team, admin]}
        pool: {type: string, description: To which the caller is bound.}
        shards: {type: array, items: {$ref: "#/components/schemas/Shard"}}
    Overview:
      allOf:
        - $ref: "#/components/schemas/Stamp"
      type: object
      required: [running_jobs, waiting_jobs, reasons, running_tasks, starting_tasks, waiting_tasks,
        nodes, links, accelerators, booked_accelerators, migrations, migration_paused]
      properties:
        running_jobs: {type: integer}
        waiting_jobs: {type: integer}
        reasons: {$ref: "#/components/schemas/Counts"}
        running_tasks: {type: integer}
        starting_tasks: {type: integer}
        waiting_tasks: {type: integer}
        nodes: {$ref: "#/components/schemas/Counts"}
        links: {$ref: "#/components/schemas/Counts"}
        accelerators: {type: integer, description: "GPUs, FPGAs and NPUs."}
        booked_accelerators: {type: number}
        migrations: {type: integer, description: Under way.}
        migration_paused: {type: boolean}

    Decision:
      description: A weir.v1.Decision of decisions.proto, as on the topic.
      type: object
      required: [id, shard, epoch, tick, time]
      properties:
        id: {type: string}
        shard: {type: string}
        epoch: {type: string}
        tick: {type: string}
        time: {type: string, format: date-time}
        place: {$ref: "#/components/schemas/Payload"}
        release: {$ref: "#/components/schemas/Payload"}
        migrate: {$ref: "#/components/schemas/Payload"}
        status: {$ref: "#/components/schemas/Payload"}
        reject: {$ref: "#/components/schemas/Payload"}
        notice: {$ref: "#/components/schemas/Payload"}
        throttle: {$ref: "#/components/schemas/Payload"}
        provision: {$ref: "#/components/schemas/Payload"}
        pong: {type: string}
    Payload:
      description: decisions.proto has the rest.
      type: object
      additionalProperties: true
      properties:
        job: {type: string}
        run: {type: string}
        node: {type: string}
        message: {type: string}
        state: {type: string}
        reason: {type: string}
        cause: {type: string}
        step: {type: string}
        migration: {type: string}
        kind: {type: string}
        field: {type: string}
        task: {type: integer}
        action: {type: string}
        percent: {type: integer}
    Decisions:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Decision"}}
    Receipt:
      description: The stamp is of the tick that took the event.
      allOf:
        - $ref: "#/components/schemas/Stamp"
      type: object
      required: [decisions]
      properties:
        decisions:
          {type: array, items: {$ref: "#/components/schemas/Decision"},
           description: The first 100 of that tick on the event's job or node.}

    LinkName:
      type: object
      required: [name, shared]
      properties:
        name: {type: string}
        shared: {type: boolean}
    Grant:
      type: object
      required: [name, share]
      properties:
        name: {type: string}
        share: {type: number}
    Place:
      type: object
      required: [node, cards, links]
      properties:
        node: {type: string}
        cards: {type: array, items: {$ref: "#/components/schemas/Grant"}}
        links: {type: array, items: {$ref: "#/components/schemas/LinkName"}}
    Task:
      description: One booking. A task that is migrating has two.
      type: object
      required: [job, run, pool, task, attempt, phase, stuck, bandwidth_bps, place]
      properties:
        job: {type: string}
        run: {type: string}
        pool: {type: string}
        task: {type: integer}
        attempt: {type: integer}
        phase: {type: string, enum: [STARTING, RUNNING, RELEASING, LEAVING, ARRIVING]}
        stuck: {type: boolean, description: It is outside its limits and cannot move.}
        bandwidth_bps: {type: integer}
        place: {$ref: "#/components/schemas/Place"}
    JobStatus:
      type: object
      required: [job, run, state, reason, message]
      properties:
        job: {type: string}
        run: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        reason: {oneOf: [{$ref: "#/components/schemas/Reason"}, {type: "null"}]}
        message: {type: string, description: Its figures are from when the reason arose.}
    JobFacts:
      type: object
      properties:
        since:
          {type: string, format: date-time,
           description: "When it began to wait, to run, or ended."}
        pool: {type: string}
        kind: {type: string, enum: [batch, service, stateful, daemon]}
        priority: {type: integer}
        preemptible: {type: boolean}
        migratable: {type: boolean}
        tasks: {type: integer}
        min_tasks: {type: integer}
        running: {type: integer, description: Tasks.}
        starting: {type: integer, description: "Tasks whose `place` is not yet acked."}
        asked: {type: string, description: "By each task, in words."}
        resources: {$ref: "#/components/schemas/Amounts"}
        booked: {$ref: "#/components/schemas/Amounts"}
    Job:
      allOf:
        - $ref: "#/components/schemas/JobStatus"
        - $ref: "#/components/schemas/JobFacts"
    Jobs:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Job"}}
    JobDetails:
      description: Of a run that ended before the recent past, only the stamp and the status.
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - $ref: "#/components/schemas/Job"
      type: object
      properties:
        places:
          {type: array, items: {$ref: "#/components/schemas/Task"},
           description: "The first 1,000."}
        decisions:
          {type: array, items: {$ref: "#/components/schemas/Decision"},
           description: "The latest 20, oldest first."}

    Readings:
      type: object
      additionalProperties: true
      required: [links]
      properties:
        links:
          type: array
          items: {allOf: [{$ref: "#/components/schemas/LinkName"}], additionalProperties: true}
    Refused:
      type: object
      additionalProperties: true
      required: [filter, nodes, nearest, need, found, readings]
      properties:
        readings: {$ref: "#/components/schemas/Readings"}
        filter: {type: string}
        nodes: {type: integer}
        nearest: {type: string}
        need: {type: string}
        found: {type: string}
    Candidate:
      type: object
      additionalProperties: true
      required: [rank, node, taken, score, parts]
      properties:
        rank: {type: integer}
        node: {type: string}
        taken: {type: boolean}
        score: {type: number}
        parts: {type: object, additionalProperties: {type: number}}
    Choice:
      type: object
      additionalProperties: true
      required: [tick, kind, asked, nodes, fitting, barred, together, gang_fitted, refused, places]
      properties:
        tick: {type: integer}
        kind: {type: string, enum: [place, move]}
        asked: {type: string}
        nodes: {type: integer}
        fitting: {type: integer}
        barred: {type: integer}
        together: {type: integer}
        gang_fitted: {type: integer}
        refused: {type: array, items: {$ref: "#/components/schemas/Refused"}}
        places: {type: array, items: {$ref: "#/components/schemas/Candidate"}}
    Explanation:
      description: As from `weir explain --json`. docs/debugging.md has the other members.
      type: object
      additionalProperties: true
      properties:
        job: {type: string}
        run: {type: string}
        decision: {$ref: "#/components/schemas/Decision"}
        history: {type: array, items: {$ref: "#/components/schemas/Decision"}}
        choice: {$ref: "#/components/schemas/Choice"}

    WorstLink:
      allOf:
        - $ref: "#/components/schemas/LinkName"
      type: object
      required: [condition, load]
      properties:
        condition: {$ref: "#/components/schemas/Condition"}
        load: {type: number}
    Node:
      type: object
      required: [name, cluster, state, tasks, labels, worst_link, resources, booked]
      properties:
        name: {type: string}
        cluster: {type: string}
        state: {$ref: "#/components/schemas/Standing"}
        tasks: {type: integer}
        labels: {type: object, additionalProperties: {type: string}}
        worst_link: {oneOf: [{$ref: "#/components/schemas/WorstLink"}, {type: "null"}]}
        resources: {$ref: "#/components/schemas/Amounts"}
        booked: {$ref: "#/components/schemas/Amounts"}
    Nodes:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Node"}}
    NodeDetails:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - $ref: "#/components/schemas/Node"
      type: object
      required: [pressure, cards, links, places]
      properties:
        pressure:
          type: object
          description: >-
            The fraction of time in which some task was stalled for want of each, as last reported.
          required: [cpu, memory, io]
          properties:
            cpu: {type: [number, "null"]}
            memory: {type: [number, "null"]}
            io: {type: [number, "null"]}
        cards: {type: array, items: {$ref: "#/components/schemas/Card"}}
        links: {type: array, items: {$ref: "#/components/schemas/Link"}}
        places:
          {type: array, items: {$ref: "#/components/schemas/Task"},
           description: "The first 1,000."}
    Card:
      type: object
      required: [node, name, cluster, kind, model, state, booked, utilization, memory_bytes,
        booked_memory_bytes, queues, booked_queues, path, headroom_bps, jobs]
      properties:
        node: {type: string}
        name: {type: string}
        cluster: {type: string}
        kind: {$ref: "#/components/schemas/CardKind"}
        model: {type: string}
        state: {$ref: "#/components/schemas/Standing"}
        booked: {type: number, description: "Its share, 0 to 1."}
        utilization: {type: [number, "null"], description: Null while none is measured.}
        memory_bytes: {type: integer}
        booked_memory_bytes: {type: integer}
        queues: {type: integer}
        booked_queues: {type: integer}
        path: {type: array, items: {type: string}}
        headroom_bps: {type: [integer, "null"], description: The least on its path.}
        jobs: {type: array, items: {type: string}}
    Cards:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Card"}}
    HeatColumns:
      description: One cluster. Figures are percentages, or -1 where the node has no such thing.
      type: object
      required: [name, nodes, state, condition, link, booked, busy, cpu, memory]
      properties:
        name: {type: string}
        nodes: {type: array, items: {type: string}}
        state: {type: array, items: {type: integer}, description: "Into `states`."}
        condition:
          {type: array, items: {type: integer},
           description: "Its worst link's, into `conditions`."}
        link: {type: array, items: {type: integer}, description: That link's load.}
        booked: {type: array, items: {type: integer}, description: Of its accelerators.}
        busy: {type: array, items: {type: integer}, description: Their utilisation.}
        cpu: {type: array, items: {type: integer}, description: Booked.}
        memory: {type: array, items: {type: integer}, description: Booked.}
    HeatMap:
      allOf:
        - $ref: "#/components/schemas/Stamp"
      type: object
      required: [states, conditions, clusters]
      properties:
        states: {type: array, items: {$ref: "#/components/schemas/Standing"}}
        conditions: {type: array, items: {$ref: "#/components/schemas/Condition"}}
        clusters: {type: array, items: {$ref: "#/components/schemas/HeatColumns"}}
    MatrixCell:
      type: object
      required: [utility, cards, filter, message]
      properties:
        utility:
          {type: [number, "null"],
           description: Higher is better; null where it does not fit.}
        cards: {type: array, items: {type: string}, description: Those that a task would take.}
        filter: {type: [string, "null"], description: The first that rules the node out.}
        message: {type: string}
    MatrixCard:
      type: object
      required: [name, booked]
      properties:
        name: {type: string}
        booked: {type: number}
    MatrixRow:
      type: object
      required: [node, cluster, cards, cells]
      properties:
        node: {type: string}
        cluster: {type: string}
        cards: {type: array, items: {$ref: "#/components/schemas/MatrixCard"}}
        cells:
          {type: array, items: {$ref: "#/components/schemas/MatrixCell"},
           description: As the classes.}
    RequestClass:
      type: object
      required: [asked, example, jobs, waiting_jobs]
      properties:
        asked: {type: string}
        example: {type: string, description: One of its jobs.}
        jobs: {type: integer}
        waiting_jobs: {type: integer}
    Matrix:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items, classes]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/MatrixRow"}}
        classes: {type: array, items: {$ref: "#/components/schemas/RequestClass"}}

    Link:
      description: Readings are smoothed, and null until the link reports.
      type: object
      required: [name, node, cluster, condition, load, rate_bps, capacity_bps, booked_bps,
        spare_bps, other_bps, used_bps, forecast_bps, headroom_bps, delay_ms, loss, sampled, tasks,
        troubled_tasks]
      properties:
        name: {type: string}
        node: {type: [string, "null"], description: Null for a shared link.}
        cluster: {type: string}
        condition: {$ref: "#/components/schemas/Condition"}
        load:
          {type: number,
           description: "Its traffic or, if more, its bookings and other traffic, over its rate."}
        rate_bps: {type: integer}
        capacity_bps: {type: integer, description: "Effective, for a task with no `max_delay`."}
        booked_bps: {type: integer}
        spare_bps: {type: integer, description: "Kept free for bursts, copies and holds."}
        other_bps: {type: [integer, "null"], description: Traffic that is not Weir's.}
        used_bps: {type: [integer, "null"]}
        forecast_bps:
          {type: [integer, "null"],
           description: "Its traffic after `channel.lookahead`."}
        headroom_bps: {type: integer, description: Negative where it is overloaded.}
        delay_ms: {type: [number, "null"]}
        loss: {type: [number, "null"]}
        sampled: {type: [string, "null"], format: date-time}
        tasks: {type: integer}
        troubled_tasks: {type: integer}
    Links:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Link"}}
    LinkPoint:
      description: It holds until the next one. Readings are null while the link is stale.
      type: object
      required: [time, condition, capacity_bps, booked_bps, used_bps, forecast_bps, delay_ms, loss]
      properties:
        time: {type: string, format: date-time}
        condition: {$ref: "#/components/schemas/Condition"}
        capacity_bps: {type: number}
        booked_bps: {type: number}
        used_bps: {type: [number, "null"]}
        forecast_bps: {type: [number, "null"]}
        delay_ms: {type: [number, "null"]}
        loss: {type: [number, "null"]}
    LinkDetails:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - $ref: "#/components/schemas/Link"
      type: object
      required: [places, history]
      properties:
        places:
          {type: array, items: {$ref: "#/components/schemas/Task"},
           description: "The first 1,000."}
        history:
          {type: array, items: {$ref: "#/components/schemas/LinkPoint"},
           description: Oldest first.}

    PoolFigures:
      type: object
      required: [used, waiting, reservation, limit, entitlement]
      properties:
        used: {type: number}
        waiting: {type: number}
        reservation: {type: [number, "null"]}
        limit: {type: [number, "null"], description: "Of the root, what the fleet has."}
        entitlement: {type: [number, "null"], description: Its fair part now.}
    Pool:
      description: With all that is beneath it.
      type: object
      required: [path, configured, running_jobs, waiting_jobs, resources]
      properties:
        path: {type: string}
        configured: {type: boolean}
        running_jobs: {type: integer}
        waiting_jobs: {type: integer}
        resources: {type: object, additionalProperties: {$ref: "#/components/schemas/PoolFigures"}}
    Pools:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Pool"}}

    LoanState: {type: string, enum: [UNSELECTED, OPEN, CLOSED, STALE, STRAINED]}
    Loan:
      type: object
      required: [node, cluster, lease, state, reclaiming, until, capacity, kept, size, borrowed]
      properties:
        node: {type: string}
        cluster: {type: string}
        lease: {type: string, description: Empty where none selects the node.}
        state: {$ref: "#/components/schemas/LoanState"}
        reclaiming: {type: boolean}
        until: {type: [string, "null"], format: date-time, description: When its window closes.}
        capacity: {$ref: "#/components/schemas/Amounts"}
        kept: {$ref: "#/components/schemas/Amounts"}
        size: {$ref: "#/components/schemas/Amounts"}
        borrowed: {$ref: "#/components/schemas/Amounts"}
    Loans:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Loan"}}
    Rental:
      type: object
      required: [request, group, state, node, tasks, since, until, cost]
      properties:
        request: {type: string}
        group: {type: string}
        state: {type: string, enum: [REQUESTED, RUNNING, DRAINING, RETURNED, UNWANTED, GONE, ENDED]}
        node: {type: string, description: Empty until it registers.}
        tasks: {type: integer}
        since: {type: string, format: date-time}
        until: {type: string, format: date-time, description: It counts against the budget so far.}
        cost: {type: number}
    Rentals:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Rental"}}
    Forecast:
      type: object
      required: [resource, latest, forecast, upper]
      properties:
        node: {type: string}
        job: {type: string}
        run: {type: string}
        resource: {type: string, description: '"load" for a job.'}
        latest: {type: number}
        forecast: {type: [number, "null"], description: Of the minute 15 minutes ahead.}
        upper: {type: [number, "null"], description: Its 95% bound.}
        history:
          type: array
          description: The last two hours and the next 15 minutes.
          items:
            type: object
            required: [time, outcome, forecast, upper]
            properties:
              time: {type: string, format: date-time}
              outcome: {type: [number, "null"], description: The minute's highest reading.}
              forecast: {type: [number, "null"], description: Made 15 minutes before.}
              upper: {type: [number, "null"]}
    Forecasts:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Forecast"}}

    MigrationStep:
      type: object
      required: [step, decision, node, sent, ended, sends, message]
      properties:
        step: {type: string, enum: [PRECOPY, SYNC, DUAL_WRITE, CUTOVER, RELEASE, ABORT]}
        decision:
          {type: [string, "null"],
           description: "With `sent`, null from before the recent past."}
        node: {type: string}
        sent: {type: [string, "null"], format: date-time}
        ended: {type: [string, "null"], format: date-time}
        sends: {type: integer}
        message: {type: string}
    Migration:
      type: object
      required: [id, job, run, task, cluster, state, from, to, steps]
      properties:
        id: {type: string}
        job: {type: string}
        run: {type: string}
        task: {type: integer}
        cluster: {type: string}
        state: {$ref: "#/components/schemas/MigrationState"}
        from: {$ref: "#/components/schemas/Place"}
        to: {$ref: "#/components/schemas/Place"}
        steps: {type: array, items: {$ref: "#/components/schemas/MigrationStep"}}
    Migrations:
      allOf:
        - $ref: "#/components/schemas/Page"
      type: object
      required: [items, paused]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Migration"}}
        paused: {type: boolean}
    MigrationDetails:
      allOf:
        - $ref: "#/components/schemas/Stamp"
        - $ref: "#/components/schemas/Migration"
