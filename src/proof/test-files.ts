const namedAsTest = [
  /[._-](?:test|spec|cy)(?:-d)?\.[cm]?[jt]sx?$/,
  /(?:^|\/)test\.[cm]?[jt]sx?$/,
  /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.py$/,
  /_test\.go$/,
  /(?:^|\/|_)tests?\.rs$/,
  /^(?!(?:.*\/)?src\/main\/)(?:.*\/)?(?:Test[A-Z]\w*|\w*[a-z0-9](?:Tests?|TestCase|IT))\.java$/,
];
const testFolder = /(?:^|\/)(?:tests?|__tests__|e2e|cypress|src\/(?:[a-z]+Test|testFixtures))\//;
// These folders as often hold specifications or data, so only their code counts.
const codeInSpecFolder = /(?:^|\/)specs?\/.*\.(?:[cm]?[jt]sx?|py)$/;
const testData = /(?:^|\/)(?:__snapshots__|__mocks__|__fixtures__|testdata)\/|\.(?:snap|snapshot|golden|ambr)$/;
const testScript =
  /(?:^|\/)(?:run[_-]?)?tests?\.(?:sh|bash)$|(?:^|\/)run[_-]?tests?(?:\.\w+)?$|^(?:scripts?|bin)\/test$/;

/** A test, or a helper, fixture or snapshot that exists for tests alone. */
export function isTestFile(path: string): boolean {
  if (/(?:^|\/)README[^/]*$/i.test(path)) return false;
  return isNamedAsTest(path) || [testFolder, codeInSpecFolder, testData].some((pattern) => pattern.test(path));
}

/** Whether test runners find the file by its name alone. */
export function isNamedAsTest(path: string): boolean {
  return namedAsTest.some((pattern) => pattern.test(path));
}

export function isNamedAsTestScript(path: string): boolean {
  return testScript.test(path);
}
