type Dispatcher = { dispatch(options: object, handler: unknown): boolean };

// Where every copy of undici, Node's own included, keeps the default dispatcher. The newest interface comes first.
const defaultDispatcherKeys = [Symbol.for("undici.globalDispatcher.2"), Symbol.for("undici.globalDispatcher.1")];

/** Borrows Node's dispatcher, because no version of undici's `Agent` fits the fetch of both Node 20 and Node 26. */
const withoutTimeouts: Dispatcher = {
  dispatch(options, handler) {
    const dispatcher: Dispatcher = defaultDispatcherKeys.map((key) => Reflect.get(globalThis, key)).find(Boolean);
    return dispatcher.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** Waits until `init.signal` aborts. Plain fetch gives up after five silent minutes, and a model can think for longer. */
export function patientFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  return fetch(input, { ...init, dispatcher: withoutTimeouts as RequestInit["dispatcher"] });
}
