// Sets up a fresh context for one script. It evaluates to the function that the worker steers the run with.
(() => {
  "use strict";
  const { hostRead, hostNames, hostLog } = globalThis;
  for (const name of ["hostRead", "hostNames", "hostLog", "performance"]) delete globalThis[name];
  // Nothing runs after a script's last statement.
  for (const name of ["Promise", "queueMicrotask"]) delete globalThis[name];
  const { parse, stringify, rawJSON } = JSON;
  const { defineProperty, keys } = Object;
  const typeName = (value) => Object.prototype.toString.call(value).slice(8, -1);

  const reviveBigInt = (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;

  // Checking a large value on its way out is slow, so a snapshot tells first whether it changed at all.
  const LARGE_CHARACTERS = 50000;
  function snapshot(value) {
    try {
      return stringify(value);
    } catch {
      return stringify(value, (_, inner) => (typeof inner === "bigint" ? rawJSON(String(inner)) : inner));
    }
  }

  // One part of UO_Data. A field is parsed when the script first touches it, so the others cost nothing.
  function section(name) {
    const fields = {};
    const touched = new Set();
    const snapshots = new Map();
    const assigned = new Set();
    let listed = false;
    const load = (key) => {
      if (typeof key !== "string" || touched.has(key)) return;
      touched.add(key);
      const text = hostRead(name, stringify(key));
      if (text === null) return;
      // The worker puts a space before JSON that may hold a big integer: a reviver is slow.
      const value = parse(text, text[0] === " " ? reviveBigInt : undefined);
      defineProperty(fields, key, { value, writable: true, enumerable: true, configurable: true });
      if (text.length > LARGE_CHARACTERS) snapshots.set(key, snapshot(value));
    };
    const isAsItCame = (key) => snapshots.has(key) && snapshots.get(key) === snapshot(fields[key]);
    const loadAll = () => {
      const names = parse(hostNames(name));
      names.forEach(load);
      listed = true;
      return names;
    };
    const reading = (trap) => (_, key, value) => (load(key), trap(fields, key, value));
    const writing = name === "sys" ? refuseWrite : reading;
    const view = new Proxy(fields, {
      get: reading(Reflect.get),
      has: reading(Reflect.has),
      getOwnPropertyDescriptor: reading(Reflect.getOwnPropertyDescriptor),
      set: writing((_, key, value) => (assigned.add(key), Reflect.set(fields, key, value))),
      defineProperty: writing(Reflect.defineProperty),
      deleteProperty: writing(Reflect.deleteProperty),
      ownKeys: () => [...new Set([...loadAll().filter((key) => Object.hasOwn(fields, key)), ...Reflect.ownKeys(fields)])],
      preventExtensions: () => (loadAll(), Reflect.preventExtensions(fields)),
    });
    // A new object in the view's place may be a copy, as `{...UO_Data.input}` is, which assigns nothing.
    const wasAssigned = (key) => (data[name] === view ? assigned.has(key) : !listed);
    return { view, touched, loadAll, isAsItCame, wasAssigned };
  }

  const refuseWrite = () => () => {
    throw new TypeError("UO_Data.sys is read-only");
  };

  const sections = { input: section("input"), session_storage: section("session_storage") };
  const data = { input: sections.input.view, session_storage: sections.session_storage.view };
  defineProperty(data, "sys", { get: ((view) => () => view)(section("sys").view), set: refuseWrite(), enumerable: true });
  defineProperty(globalThis, "UO_Data", {
    get: () => data,
    set() {
      throw new TypeError("'UO_Data' is read-only");
    },
  });

  // As JSON.stringify, but what that would silently lose is an error.
  const toJson = (path, root) =>
    stringify(root, (key, value) => {
      switch (typeof value) {
        case "string":
          return value.toWellFormed();
        case "bigint":
          return rawJSON(String(value));
        case "number":
          if (!Number.isFinite(value)) break;
          return Math.abs(value) > Number.MAX_SAFE_INTEGER ? rawJSON(value.toExponential()) : value;
        case "object":
          if (value === null || Array.isArray(value) || typeName(value) === "Object") return value;
          break;
        case "boolean":
        case "undefined":
          return value;
      }
      const what = typeof value === "number" ? value : `a value of type ${typeName(value)}`;
      throw new TypeError(`${path} holds ${what}${key && ` at "${key}"`}, which is not JSON`);
    });

  // [name, JSON] for each field that may have changed; null in place of the JSON where the field is gone.
  function changes(name) {
    const { view, touched, loadAll, isAsItCame } = sections[name];
    const now = data[name];
    if (typeName(now) !== "Object") throw new TypeError(`UO_Data.${name} must stay an object`);
    const names = now === view ? [...touched].filter((key) => !isAsItCame(key)) : new Set([...keys(now), ...loadAll()]);
    return [...names].map((key) => [
      key.toWellFormed(),
      (Object.hasOwn(now, key) && toJson(`UO_Data.${name}.${key}`, now[key])) || null,
    ]);
  }

  function show(value) {
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return String(value);
    try {
      return stringify(value, (_, inner) => {
        if (typeof inner === "bigint") return rawJSON(String(inner));
        return inner instanceof Map || inner instanceof Set ? [...inner] : inner;
      });
    } catch {
      return `[${typeName(value)}]`;
    }
  }

  let logging = true;
  const log = (...values) => {
    if (logging) logging = hostLog(stringify(values.map(show).join(" ").slice(0, 10000).toWellFormed()));
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  let start, seed, firstRead;
  const realNow = Date.now;
  const clock = () => {
    const now = realNow();
    return start + now - (firstRead ??= now);
  };
  Date.now = clock;
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    construct: (Real, values, target) => Reflect.construct(Real, values.length ? values : [clock()], target),
    apply: (Real) => String(new Real(clock())),
  });
  // A Weyl sequence through an integer hash, twice, for the 53 bits of a double.
  const randomBits = () => {
    let bits = (seed = (seed + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (bits ^ (bits >>> 15)) >>> 0;
  };
  Math.random = () => (randomBits() * 2 ** 21 + (randomBits() >>> 11)) / 2 ** 53;

  const commands = {
    run(script, now, randomSeed) {
      [start, seed] = [now, randomSeed];
      try {
        return Boolean(script());
      } catch (thrown) {
        throw thrown instanceof Error || thrown === null ? thrown : new Error(show(thrown));
      }
    },
    changes() {
      const stray = keys(data).find((key) => key !== "sys" && !Object.hasOwn(sections, key));
      if (stray) throw new TypeError(`UO_Data.${stray} would be lost: write under UO_Data.input or UO_Data.session_storage`);
      return stringify([sections.input.wasAssigned("text"), changes("input"), changes("session_storage")]);
    },
  };
  return (command, ...values) => commands[command](...values);
})();
