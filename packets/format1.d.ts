// The types of referee.js and driver.mjs in packet format 1, where they differ from template/killpoint.d.ts.
// This API says "life" for a process, "act" for a phase, "essence" for the part of the state by which histories
// merge, and "brief" for what the referee tells the driver. `queue` and `store` come from require('killpoint').
declare module 'killpoint/format1' {
  import type { Loss, Submission as Common } from 'killpoint';

  // ---- referee.js: CommonJS, run outside the container, with no I/O and no timers. ----

  /** What referee.js assigns to `module.exports`. `Extra` holds your own fields of a scenario. */
  export interface Referee<State, Extra = object> {
    scenarios: (Scenario<State, Extra> & Extra)[];
    /** The state in which every scenario begins. */
    initialState(): State;
    /**
     * The services that the driver hands to the program. What a method returns is the reply.
     * Arguments come from the candidate as JSON, so expect any value, with null for undefined.
     */
    services?: Record<string, Record<string, (world: World<State, Extra>, ...args: any[]) => unknown>>;
    /** Handlers for the driver's `life.note`. A note comes from inside, so let it fail a program, not vouch for one. */
    notes?: Record<string, (world: World<State, Extra>, value: any) => void>;
    /** What the driver sees as `life.brief`. Asked when a process begins and after each call. */
    brief?(world: World<State, Extra>): unknown;
    /** The disk faults in force. Asked when `brief` is. */
    faults?(world: World<State, Extra>): Fault[];
    /**
     * The part of the state that a recovery and its judgement depend on, if that is less than all of it.
     * Kills that leave the same value here and the same data folder are explored once.
     */
    essence?(world: World<State, Extra>): unknown;
    /** The data folder has changed. */
    diskChanged?(world: World<State, Extra>): void;
    /** One of `faults` has made a read or a write fail. */
    diskFailed?(world: World<State, Extra>): void;
    /** A process is about to start after a kill or a signal. */
    restarted?(world: World<State, Extra>): void;
    /** A process has ended by itself. A killed process does not end. */
    ended?(world: World<State, Extra>, end: End): void;
    /** The last process of a history has ended: judge the state that is left. */
    finish?(world: World<State, Extra>): void;
    /** Whole numbers for this history's line in `killpoint show --points`. */
    measure?(world: World<State, Extra>): Record<string, number>;
    /** Runs once, after all scenarios: judge the source, or compare histories. */
    review?(submission: Submission<State, Extra>): void;
  }

  /** One process, and its recoveries. */
  export interface Act<State, Extra> {
    /** Sets the scene. It does not run again for a recovery. */
    setup?(world: World<State, Extra>): void;
    /** What the driver sees as `life.input`. */
    input?: unknown;
  }

  export interface Scenario<State, Extra> extends Act<State, Extra> {
    name: string;
    /** The criteria that this scenario tests. A criterion that nothing tests is an error. */
    checks: string[];
    /** Further phases, each in a fresh process on what the one before left. */
    then?: Act<State, Extra>[];
    /** 1 (the default) explores every kill point; 2 explores those of each recovery too; 0, none. */
    kills?: 0 | 1 | 2;
    /**
     * Also sends this signal during each call, holding the reply until its handlers have run. The process goes on until it ends,
     * and a recovery follows. A call that repeats an earlier one in the same state, as idle polling does, is passed over.
     */
    signal?: 'SIGTERM' | 'SIGINT';
    /** How long a killed program stays down. 1,000 by default. */
    restartAfterMs?: number;
    /** A process still going after this much virtual time, jumps aside, is stalled. One hour by default. */
    timeLimitMs?: number;
    /**
     * Replaces the time limit: timers that bring no call and no change to the disk fire ever later,
     * so that any lease runs out. Leave it off where the program has a deadline to meet.
     */
    patient?: boolean;
    /** How long an asynchronous change to the disk takes to start. 2 by default; a read takes 1. */
    writeMs?: number;
    /** Named points of the uninterrupted run, each killed twice for real for `show --points`. */
    crashTable?: string[];
  }

  export interface World<State, Extra = object> {
    /** All that survives a kill. It must be plain JSON. Keep it small. */
    state: State;
    /** Lasts for one process, and starts empty. Counters kept here do not make equal states differ. */
    readonly scratch: Record<string, any>;
    readonly scenario: Scenario<State, Extra> & Extra;
    /** The phase, from 0, and the process, from 1. */
    readonly act: number;
    readonly life: number;
    /** Virtual Unix time in milliseconds: what the program's `Date.now()` gives. */
    readonly now: number;
    /** The kills and signals before this process. States that are equal are explored once, whatever led to them. */
    readonly kills: Kill[];
    /** Whether this process's handlers for the scenario's signal have run. */
    readonly signalled: boolean;
    /** The criteria that have broken in this history. */
    readonly broken: string[];

    /** Takes points from a criterion. The timeline up to here explains why. */
    fail(criterion: string, summary: string, options?: Loss): void;
    /** Reports one of the findings of packet.yaml. */
    find(finding: string, summary: string): void;
    /** Words this event's line in the timeline. An empty action leaves the line out. */
    say(action: string, detail?: string): void;

    /** The text of a regular file in the data folder, or null. */
    readFile(path: string): string | null;
    /** In `setup` only: puts a file in the data folder, or a folder if the path ends in a slash. */
    writeFile(path: string, text?: string): void;
    /** In `setup`, `restarted` or a service: moves the clock on at once. */
    skip(ms: number): void;

    /** In a service: return this to make the call reject. `fields`, such as `code`, are set on the error. */
    reject(message: string, fields?: Record<string, unknown>): unknown;
    /** In a service: the call has taken effect, but its reply comes this much later. */
    delay(ms: number): void;
    /** In a service: ends the process instead of replying. */
    stop(why: string): void;
    /** In a service: names the kill point before or after this call, for `crashTable`. */
    pointBefore(name: string): void;
    pointAfter(name: string): void;
  }

  export interface Kill {
    point: string;
    signal?: string;
  }

  export interface End {
    /**
     * finished: the driver returned. exited: `process.exit`. crashed: an uncaught error.
     * signalled: a signal had no handler, or the program raised it again. stalled: it would never finish. stopped: `world.stop`, or 3,000 calls.
     */
    how: 'finished' | 'exited' | 'crashed' | 'signalled' | 'stalled' | 'stopped';
    detail: string;
    /** When this process was sent the scenario's signal, if it was. */
    signalledAt?: number;
  }

  /** Makes reads or writes of any file in the data folder fail. */
  export interface Fault {
    /**
     * `open` fails the opening of an existing file for reading only. `read` and `write` fail the moving of bytes.
     * `change` fails every change, such as making a file, as a read-only disk does.
     */
    on: 'open' | 'read' | 'write' | 'change';
    /** EIO by default. */
    code?: string;
    /** Only writes whose bytes hold this text. */
    containing?: string;
    /** At most this often in a process, for as long as the list of faults stays the same. */
    times?: number;
  }

  export type Submission<State = any, Extra = any> = Omit<Common<State, Extra>, 'histories' | 'fail'> & {
    /** Every path that was explored. It is empty if the program did not load. */
    readonly histories: History<State, Extra>[];
    fail(criterion: string, summary: string, options?: Loss & { history?: History<State, Extra> }): void;
  };

  export interface History<State, Extra> {
    readonly scenario: Scenario<State, Extra> & Extra;
    readonly kills: Kill[];
    /** The state at its end. */
    readonly state: State;
    readonly broken: string[];
  }

  // ---- require('killpoint'): the parts that referees share. All their state is plain JSON. ----

  export interface Message<Body> {
    id: string;
    body: Body;
    /** Failures reported by the consumer. */
    attempts: number;
    deliveries: number;
    visibleAt: number;
    /** The handle of its latest delivery, until it is released. */
    receipt: string | null;
  }

  export interface Queue<Body> {
    messages: Message<Body>[];
    dead: Message<Body>[];
    deliveries: number;
  }

  /** An at-least-once queue with visibility timeouts and dead letters. */
  export const queue: {
    create<Body>(): Queue<Body>;
    add<Body>(queue: Queue<Body>, id: string, body: Body, options?: { attempts?: number; visibleAt?: number }): void;
    /** Delivers the first visible message, and hides it for a while. */
    receive<Body>(queue: Queue<Body>, now: number, visibilityMs: number): Message<Body> | null;
    /** The first message that matches and whose delivery has not timed out. */
    inFlight<Body>(queue: Queue<Body>, now: number, matches: (message: Message<Body>) => boolean): Message<Body> | null;
    remove<Body>(queue: Queue<Body>, message: Message<Body>): void;
    /** Counts a failure, then puts the message at the back or, at maxAttempts, in the dead letters. */
    release<Body>(queue: Queue<Body>, message: Message<Body>, visibleAt: number, maxAttempts?: number): 'requeued' | 'dead';
    /** The `brief` that `life.drain` needs: how many messages are left, and when one is next visible. */
    outlook(queue: Queue<unknown>): { pending: number; nextAt: number };
  };

  export type Store = { key: string; value: any; version: number }[];

  /** A durable key-value store. Values are copied in and out, and keys are turned into strings. */
  export const store: {
    create(): Store;
    get(store: Store, key: unknown): { key: string; value: any; version: number } | null;
    put(store: Store, key: unknown, value: unknown): void;
    insertIfAbsent(store: Store, key: unknown, value: unknown): boolean;
    /** Writes only if the record still has that version. Versions count from 1. */
    compareAndSet(store: Store, key: unknown, version: unknown, value: unknown): boolean;
    remove(store: Store, key: unknown): boolean;
    /** In the order of their keys. */
    list(store: Store, prefix: unknown): { key: string; value: any; version: number }[];
  };

  // ---- driver.mjs: runs inside the container, once in each process. Its default export takes a Life. ----

  export interface Timing {
    /** The method returns its reply, not a promise. */
    sync?: boolean;
    /** How long a call takes to reach the service: 0 by default. A slow call that nobody awaits loses to a quick one. */
    travelMs?: number;
    /** How long the reply takes to come back: 1 by default. */
    replyMs?: number;
  }

  export interface Life {
    readonly input: any;
    /** From 1. */
    readonly number: number;
    /** Whether the process before was killed or signalled. */
    readonly recovering: boolean;
    /** Whether the program's handlers for the scenario's signal have run. The driver must add no handler of its own. */
    readonly signalled: boolean;
    /** The only writable folder, and the working directory. It is kept through a kill. */
    readonly dataFolder: string;
    /** The referee's latest `brief`. */
    readonly brief: any;
    /** Imports the main file, or another file of the repo. TypeScript is compiled. */
    load(file?: string): Promise<any>;
    /** An object whose methods call the referee's service of that name. */
    service(name: string, methods: Record<string, Timing>): Record<string, (...args: any[]) => any>;
    /** Tells the referee something, without waiting. */
    note(name: string, value?: unknown): void;
    /** Waits in virtual time, in which the program's timers run. */
    sleep(ms: number): Promise<void>;
    /** Moves the clock on at once. */
    jump(ms: number): void;
    /** Resolves to true once the condition holds, or to false when the time is up. */
    until(condition: () => unknown, timeoutMs: number): Promise<boolean>;
    /** The same, for the moment at which a real process would have nothing left to keep it alive. */
    idle(timeoutMs: number): Promise<boolean>;
    /** Repeats `attempt` until a `brief` from `queue.outlook` shows nothing pending, or 20 rounds bring no progress. It jumps over the waits. */
    drain(attempt: () => Promise<unknown>): Promise<void>;
    /** Sets a global, such as `fetch`, for this process. Assigning to `globalThis` makes grading slower. */
    setGlobal(name: string, value: unknown): void;
  }
}
