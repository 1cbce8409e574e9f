# Include from .gitlab-ci.yml. Set FLAMEDIFF_DEB to the URL of the package, and replace the image,
# `npm ci` and `node bench.js` with your own.
profile:
  image: node:26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    FLAMEDIFF_DEB: https://example.com/flamediff_amd64.deb
  before_script:
    - curl -fsSL -o /tmp/flamediff.deb "$FLAMEDIFF_DEB"
    - dpkg -i /tmp/flamediff.deb
  script:
    # In a merged results pipeline or a merge train, HEAD is a merge into the first variable's
    # commit. In a detached pipeline that variable is empty.
    - >-
      flamediff run --head HEAD
      --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      --build 'npm ci' --fail-above 5 --timeout 15m -o flamediff.html -- node bench.js
  artifacts:
    when: always
    expose_as: Profile diff
    paths:
      - flamediff.html
