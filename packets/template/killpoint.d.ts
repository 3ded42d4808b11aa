// The types of a packet's referee.js and driver.mjs, in packet format 2.
declare module 'killpoint' {
  // ---- referee.js: CommonJS, run outside the container, with no I/O and no timers. ----

  /** What referee.js assigns to `module.exports`. `Extra` holds your own fields of a scenario. */
  export interface Referee<State, Extra = object> {
    scenarios: (Scenario<State, Extra> & Extra)[];
    /**
     * The services that the driver hands to the program. What a method returns is the reply.
     * Arguments come from the candidate as JSON, so expect any value, with null for undefined.
     */
    services?: Record<string, Record<string, (world: World<State, Extra>, ...args: any[]) => unknown>>;
    /**
     * What the prompt says can go wrong. The search decides where. The keys are:
     * - `process`: kill, signal, power-cut.
     * - `SERVICE.METHOD`: hold, long-hold, request-lost, reply-lost, lands-late.
     * - `disk.open`, `.read`, `.write`, `.sync`, `.rename`, `.name` (mkdir, link, unlink…), `.look` (stat…) and `.meta`:
     *   hold, long-hold, disk-fault; and torn-write for `disk.write`.
     */
    departures: Record<string, Allowed<State, Extra>[]>;
    /** The kinds that may also repeat each time that the call comes round: 3, 4, 5 or 25 times. */
    streaks?: Kind[];
    /** Makes every change to the data folder fail with EROFS, for a prompt that gives no writable disk. */
    readOnlyDisk?: boolean;
    /** After a power cut, other programs have the pids of all earlier processes, which so seem alive. Give the program `harness.bootId`. */
    reusesPids?: boolean;
    /** `world.state` until it is first changed. `{}` by default. */
    initialState?(): State;
    /** Handlers for the driver's `harness.note`. A note comes from inside, so let it fail a program, not vouch for one. */
    notes?: Record<string, (world: World<State, Extra>, value: any) => void>;

    /** What must hold at every step. Called after each change to a queue, a table, a blob store or the disk. */
    invariants?(world: World<State, Extra>): void;
    /** A process is about to start. */
    started?(world: World<State, Extra>): void;
    /**
     * A departure has come, at `call` if that is not empty. A torn write comes as a kill; a late call whose sender
     * is killed comes as both; a streak comes once for each repeat. `world.scratch` is still the process's.
     */
    departed?(world: World<State, Extra>, departure: { kind: Kind; call: string }): void;
    /** A process has ended by itself. A killed one does not end. */
    ended?(world: World<State, Extra>, end: End): void;
    /**
     * Whether the phase is over. Asked when nothing can run, no call is held and no process is down or shutting down.
     * Without it, a phase lasts until every process has ended.
     */
    settled?(world: World<State, Extra>): boolean;
    /** The last phase is over, or patience has run out: judge what never happened. */
    finish?(world: World<State, Extra>): void;
    /** Whole numbers for this history's line in `killpoint show --points`. */
    measure?(world: World<State, Extra>): Record<string, number>;
    /** Runs once, after the search: judge the source, or compare histories. */
    review?(submission: Submission<State, Extra>): void;
  }

  export type Kind =
    /** Before or after any call or file operation. The process starts again at once, or after `downMs`. */
    | 'kill'
    /** A kill inside a write, which leaves half of it, or all but the last byte. */
    | 'torn-write'
    /** The call waits, with the clock still, until nothing else can run. */
    | 'hold'
    /** The call waits for up to `holdMs`, while leases and timeouts run out and others go on. */
    | 'long-hold'
    /** The call rejects, with no effect. */
    | 'request-lost'
    /** The call takes effect, and rejects. */
    | 'reply-lost'
    /** The call rejects, or its sender is killed. It takes effect before any later call to its service, or at the end. */
    | 'lands-late'
    /** SIGTERM, during any call or wait. The process has `graceMs` to end, and then starts again. */
    | 'signal'
    /** The operation rejects, with none, part or all of its effect. */
    | 'disk-fault'
    /** Every process dies, and the disk is left in each state that its unsynced changes allow. */
    | 'power-cut';

  /** A lost call rejects with ECONNRESET, unless `reply` answers in its place. List a kind twice for two ways to fail. */
  export type Allowed<State, Extra> =
    | Kind
    | { kind: 'request-lost' | 'reply-lost' | 'lands-late'; reply(world: World<State, Extra>, ...args: any[]): unknown };

  export interface Phase<State, Extra> {
    /** Sets the scene. */
    setup?(world: World<State, Extra>): void;
    /** The processes by name, each with what its driver sees as `harness.input`. In a later phase they replace those that are running. */
    processes?: Record<string, unknown>;
    /** No departure comes in this phase, and a streak ends as it begins. */
    calm?: boolean;
    /** It begins while late calls of the phase before are still on their way. Otherwise those land first. */
    overtakes?: boolean;
    /** The processes at whose calls no departure comes in this phase. */
    spared?: string[];
    /**
     * A mishap that is part of the plain run, so that it costs no depth and `departed` is not told. It comes once, before the first
     * operation that would alter the bytes of the file `before`, when a program holds whatever lock guards that file.
     * Without `before`, that is the first to remove or alter anything that was there when the phase began, such as a dead holder's lock.
     * The process is not restarted after the kill.
     */
    stage?: { kind: 'kill' | 'hold' | 'long-hold'; before?: string };
  }

  export interface Scenario<State, Extra> extends Phase<State, Extra> {
    name: string;
    /** The criteria that this scenario tests. A criterion that nothing tests is an error. */
    checks: string[];
    processes: Record<string, unknown>;
    /** Further phases, each begun when the one before has settled. */
    then?: Phase<State, Extra>[];
    /** Narrows the packet's departures to these kinds. With `[]` the scenario is only an input, and has only its plain run. */
    departures?: (Kind | 'streak')[];
    /** It is searched to this depth even when a lower one is asked for. For a small scenario, in a packet whose default depth is 1. */
    minDepth?: 1 | 2 | 3;
    /** The most departures in one history, whatever the depth, for a scenario that would otherwise use up the budget. */
    maxDepartures?: number;
    /** A power cut leads to at most this many states: those that lose least, and the one that loses all. The depth counts as completed without the rest. */
    maxDiskStates?: number;
    /** The longest hold. A day by default. */
    holdMs?: number;
    /** The others poll through the last minute of a long hold, for up to 3,000 steps. With `lateMs: 0`, that shows a program which counts its tries. */
    fullHolds?: boolean;
    /** How long a killed process stays down, when it is not restarted at once. A day by default; 0 for always at once. */
    downMs?: number;
    /** No process is ever started again, so that others must cope with what it left. */
    staysDead?: boolean;
    /** How long a process may take to end after SIGTERM. 10 s by default. Its timers are punctual meanwhile. */
    graceMs?: number;
    /** How late the program's timers may fire once waiting brings no change. Unlimited by default, which outlasts any lease. */
    lateMs?: number;
    /** How long after the last departure, or the last message to leave a queue, the history is given up. 400 days by default. */
    patienceMs?: number;
    /** Named points of the plain run, each killed twice for real for `show --points`. */
    crashTable?: string[];
  }

  /** A ruling is remembered by what it looked at, so look at little, and keep nothing in a module's variable. */
  export interface World<State, Extra = object> {
    /** The referee's own memory. It must be plain JSON. Each value that differs makes a new state to search, so keep counters out. */
    state: State;
    /** The same, for the present process alone. It starts empty, and goes with the process. */
    readonly scratch: Record<string, any>;
    readonly scenario: Scenario<State, Extra> & Extra;
    /** From 0. */
    readonly phase: number;
    /** The name of the process that this event is of. It is empty for a call that lands late, and in `setup`, `settled` and `finish`. */
    readonly process: string;
    /** Whether the process is a restart. */
    readonly recovering: boolean;
    /** Virtual Unix time in milliseconds: what the program's `Date.now()` gives. */
    readonly now: number;
    /** The time so far that the search has skipped in long holds and late restarts or, under a finite `lateMs`, by late timers. */
    readonly skippedMs: number;
    /** Whether the process's SIGTERM handlers had run when it made this call, or ended. */
    readonly signalled: boolean;
    /** In a service: the caller will not get this reply, as it is lost or the caller is dead. */
    readonly unheard: boolean;

    /** The durable services. Each name is a store of its own, and starts empty. */
    queue(name?: string): Queue;
    table(name?: string): Table;
    blobs(name?: string): Blobs;
    /** The text of a regular file in the data folder, or null. */
    readFile(path: string): string | null;
    /**
     * Each text that a power cut at this moment could leave at a path, through any symlinks, or null for no file. `loss` says what
     * was lost, and is empty for the first: the file as it stands. The packet must allow `power-cut`, though the scenario need not.
     */
    afterPowerCut(path: string): { text: string | null; loss: string }[];
    /** Every path in the data folder. Folders end in a slash. */
    listFiles(): string[];
    /** In `setup` only: puts a durable file in the data folder, or a folder if the path ends in a slash. */
    writeFile(path: string, text?: string): void;
    /** In `setup` or a service: moves the clock on at once. */
    skip(ms: number): void;

    /** Takes points from a criterion. The timeline up to here explains why. */
    fail(criterion: string, summary: string, options?: Loss): void;
    /** Reports one of the findings of packet.yaml. */
    find(finding: string, summary: string): void;
    /** Words this event's line in the timeline. An empty action leaves the line out. */
    say(action: string, detail?: string): void;
    /** Adds one to a number that `measure` gives. Unlike a counter in `state`, it makes no new state to search. */
    tally(name: string): void;

    /** In a service: return this to make the call reject. `fields`, such as `code`, are set on the error. */
    reject(message: string, fields?: Record<string, unknown>): unknown;
    /** In a service: the call has taken effect, but its reply comes this much later. */
    delay(ms: number): void;
    /** In a service: ends the process for good, instead of replying. */
    stop(why: string): void;
    /** In a service: names the kill point before or after this call, for `crashTable`. */
    pointBefore(name: string): void;
    pointAfter(name: string): void;
  }

  export interface Loss {
    /** What the criterion is left with. 0 by default; the lowest counts. */
    score?: number;
    /** Of losses with one score, the heaviest is shown, and then the shortest. 0 by default. */
    weight?: number;
    /** A finding to report with the same summary. */
    finding?: string;
  }

  export interface End {
    /**
     * finished: the driver has returned, and Node has nothing left to wait for. drained: the same, but the driver has not returned.
     * exited: `process.exit`. crashed: an uncaught error. signalled: a signal had no handler, or the program raised it again.
     * stalled: it outstayed `graceMs`, or waits for what cannot come. stopped: `world.stop`.
     * A process is started again after SIGTERM and, three times at most, if it exited, crashed or was signalled.
     */
    how: 'finished' | 'drained' | 'exited' | 'crashed' | 'signalled' | 'stalled' | 'stopped';
    detail: string;
    /** How long ago it was sent SIGTERM, if it was. */
    sinceSignalMs?: number;
  }

  export interface Message {
    id: string;
    body: any;
    /** How often it was released. */
    attempts: number;
    deliveries: number;
    /** The handle of its latest delivery, until it is released. */
    receipt?: string;
    /** It cannot be received at present. With a receipt, that means that it is in flight. */
    hidden: boolean;
  }

  /** An at-least-once queue. A method that takes a receipt gives the message, or null unless that is its latest. */
  export interface Queue {
    add(id: string, body: unknown, options?: { attempts?: number; delayMs?: number }): void;
    /** Delivers the first visible message, and hides it for a while. */
    receive(visibilityMs: number): Message | null;
    find(receipt: unknown): Message | null;
    remove(receipt: unknown): Message | null;
    /** Hides it for this long from now. */
    hide(receipt: unknown, ms: number): Message | null;
    /** Counts an attempt, then puts it at the back or, at `maxAttempts`, in the dead letters. */
    release(receipt: unknown, options?: { delayMs?: number; maxAttempts?: number }): Message | null;
    messages(): Message[];
    deadLetters(): Message[];
  }

  export interface Row {
    key: string;
    value: any;
    /** From 1, for each key. */
    version: number;
  }

  /** A key-value store of JSON. Keys are turned into strings. A write says whether it was made. */
  export interface Table {
    get(key: unknown): Row | null;
    /** In the order of their keys. */
    list(prefix?: unknown): Row[];
    put(key: unknown, value: unknown): void;
    insertIfAbsent(key: unknown, value: unknown): boolean;
    compareAndSet(key: unknown, version: unknown, value: unknown): boolean;
    remove(key: unknown): boolean;
  }

  /** Returned from a service, it reaches the program as a Buffer. */
  export interface Blob extends Bytes {
    key: string;
    sha256: string;
  }

  export interface Blobs {
    get(key: unknown): Blob | null;
    list(): Blob[];
    /** Stores bytes, or any other value's text, whole. False if `ifAbsent` left one that is there. */
    put(key: unknown, content: unknown, options?: { ifAbsent?: boolean }): boolean;
  }

  export interface Submission<State = any, Extra = any> {
    readonly main: string;
    /** The prose of the reply. */
    readonly note: string;
    /** The whole patch. An ignored file is outside the editable paths and never ran. */
    readonly changes: { path: string; added: boolean; deleted: boolean; ignored: boolean }[];
    /** The main file and every changed JavaScript or TypeScript file, parsed, by path. */
    readonly sources: Record<string, Source>;
    /** The simplest history for each distinct ending: its scenario, state and broken criteria. Empty if the program did not load. */
    readonly histories: History<State, Extra>[];
    /** A file of the repo after the whole patch, before it, and a file of the packet; or null. */
    file(path: string): string | null;
    original(path: string): string | null;
    packetFile(path: string): string | null;

    /** Says that the review tests this criterion. It then has full marks unless it is failed. */
    check(criterion: string): void;
    /** `history` supplies the timeline. */
    fail(criterion: string, summary: string, options?: Loss & { history?: History<State, Extra> }): void;
    find(finding: string, summary: string): void;
    /** Lists a line for a reviewer. It costs nothing. */
    point(path: string, line: number, topic: string, text: string): void;
    /** Runs a command in the container, in real time, on the editable part of the patch with `replace` laid over it. */
    runTests(command: { run: string[]; report: 'tap' | 'junit'; reportFile?: string; seconds?: number; replace?: Record<string, string> }): {
      tests: { name: string; status: 'passed' | 'failed' | 'skipped' }[];
      /** Why the run did not finish, or ''. */
      problem: string;
    };
  }

  export interface History<State, Extra> {
    readonly scenario: Scenario<State, Extra> & Extra;
    readonly departures: { kind: Kind; point: string; process?: string; streak?: boolean }[];
    /** The state at its end. */
    readonly state: State;
    readonly broken: string[];
  }

  export interface Source {
    /** Why it could not be parsed. */
    error?: string;
    imports?: { path: string; kind: string; line: number }[];
    computedImports?: boolean;
    /** Exported values; types are left out. */
    exports?: string[];
    /** Which of `fetch`, `WebSocket`, `process.env` and the like it uses without defining. */
    globals?: string[];
    /** For a supplied file: what became of the tests in it. */
    tests?: { status: 'extended' | 'changed' | 'weakened'; why: string };
  }

  // ---- require('killpoint'): the parts that referees share. ----

  /** When every scenario begins. */
  export const epoch: number;

  /** Random values that depend only on the packet's seed and the label. */
  export function draw(label: string): {
    /** From min to max, both included. */
    integer(min: number, max: number): number;
    hex(length: number): string;
    shuffle<Item>(items: Item[]): Item[];
  };

  /** A Buffer crosses between the program and a service in this form. */
  export interface Bytes {
    $bytes: string;
  }
  export function toBytes(text: string): Bytes;
  /** Any value from the candidate as text: a string as it is, bytes as UTF-8, the rest as JSON. */
  export function textOf(value: unknown): string;
  /** In hexadecimal, of bytes or of `textOf(value)`. */
  export function sha256(value: unknown): string;

  /** Inputs that show flaws which no schedule can. Use each that the prompt allows. */
  export const inputs: {
    /** How many items make a backlog. */
    backlog: number;
    /** When a duplicate comes that any expiry has forgotten: in ten years. */
    muchLaterMs: number;
    notAscii: string;
    /** Ids that start with this one and end with it, and then the id itself. */
    nestedIds(id: string): string[];
    /** The least whole value over a limit. */
    justPast(limit: number): number;
  };

  /** An object as it behaves when operations come one at a time. All its values are plain JSON. */
  export interface Model<Value, Operation> {
    /** What an operation leaves and returns. It must not change `value`. */
    step(value: Value, operation: Operation): { value: Value; result: unknown };
    /** Whether the operation can never change this value or any later one, as a read cannot. It lets an abandoned one be forgotten. */
    inert?(value: Value, operation: Operation): boolean;
  }

  /** What a history of calls and returns still leaves possible. Keep it in `world.state`: histories that leave the same then merge. */
  export interface Possible<Value, Operation> {
    open: Record<string, { operation: Operation; abandoned?: true }>;
    /** Each value that the object may have, with the results of the open operations that have taken effect in it. Empty once the history is not linearizable. */
    ways: { value: Value; results: Record<string, unknown> }[];
  }

  /** Judges, return by return, whether every operation appears to happen at one instant. Each open operation needs an `id` of its own. */
  export function linearizability<Value, Operation>(model: Model<Value, Operation>): {
    begin(value: Value): Possible<Value, Operation>;
    call(possible: Possible<Value, Operation>, id: string, operation: Operation): void;
    /** At the first return that no order explains, it gives the results that one would. Otherwise it gives null. */
    returned(possible: Possible<Value, Operation>, id: string, result: unknown): unknown[] | null;
    /** The operation raised, or its caller died. It stays open, and may take effect at any later time, or never. */
    abandon(possible: Possible<Value, Operation>, id: string): void;
  };

  /** A submission, as far as the checks look at it. */
  export type Patch = Omit<Submission, 'histories' | 'fail'> & { fail(criterion: string, summary: string, options?: Loss): void };

  /** Checks for `review`. Each marks its criterion as tested. */
  export const checks: {
    /** No network module, `fetch` or dependency anywhere in the patch, judged from the parsed code. */
    scope(submission: Patch, criterion: string): void;
    /** The dependencies that the patch adds to package.json. It judges nothing. */
    newDependencies(submission: Patch): string[];
    /** The patch did not remove, skip or weaken the tests in a supplied `node:test` file. */
    testsIntact(submission: Patch, criterion: string, file: string): void;
    /** The added `node:test` tests pass, and fail once `mutant`, a file of the packet, overrides the main file's exports. A test that only reads the source does not count. */
    ownTests(submission: Patch, criterion: string, options: { supplied: string[]; mutant: string; flaw: string }): void;
    /** Points at the changed source lines that match, by topic. It judges nothing. */
    pointers(submission: Patch, topics: Record<string, RegExp>): void;
  };

  // ---- driver.mjs: runs inside the container, once in each process. Its default export takes a Harness. ----

  /** A method returns a promise of its reply, or the reply itself, or at once and with none. A one-way call can only be killed. */
  export type Style = 'async' | 'sync' | 'one-way';

  export interface Harness {
    /** The scenario's input for this process. */
    readonly input: any;
    /** The only writable folder, and the working directory. All processes share it. */
    readonly dataFolder: string;
    /** Differs after each power cut. */
    readonly bootId: string;
    /** Imports the main file, or another file of the repo. TypeScript is compiled. */
    load(file?: string): Promise<any>;
    /** An object whose methods call the referee's service of that name. */
    service(name: string, methods: Record<string, Style>): Record<string, (...args: any[]) => any>;
    /** Tells the referee something, without waiting. */
    note(name: string, value?: unknown): void;
    /**
     * Waits in virtual time, while others run. Given `atMostMs`, which may be Infinity, it lasts until a hidden
     * message comes back, and grows while waiting brings no change. That is how to pause between polls.
     */
    sleep(ms: number, atMostMs?: number): Promise<void>;
    /** Sets a global, such as `fetch`, for this process. */
    setGlobal(name: string, value: unknown): void;
  }
}
