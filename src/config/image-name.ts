/** `[host[:port]/]path[:tag][@digest]`. Nothing that matches is an option to a program, or means anything to a shell. */
export const imageName =
  /^(?=.{1,400}$)(?:[a-zA-Z\d][a-zA-Z\d.-]*(?::\d+)?\/)?[a-z\d][a-z\d._-]*(?:\/[a-z\d][a-z\d._-]*)*(?::\w[\w.-]*)?(?:@sha256:[a-f\d]{64})?$/;

/** Unlike the slim one it has git, and the compilers and Python that many packages need to install. */
export const defaultImage = "node:24-bookworm";
