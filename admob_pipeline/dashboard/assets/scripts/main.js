// Draws every section for the view that the address names.

import { address, watchAddress } from "./data/address.js";
import { viewOf } from "./data/view.js";
import { byId } from "./parts/elements.js";
import { showBreakdowns } from "./sections/breakdowns.js";
import { showCauses } from "./sections/causes.js";
import { showClose } from "./sections/close.js";
import { setUpControls, showControls } from "./sections/controls.js";
import { showFindings } from "./sections/findings.js";
import { showGoogleAds } from "./sections/google_ads.js";
import { setUpHealth, showHealth } from "./sections/health.js";
import { showNotices } from "./sections/notices.js";
import { showOutlook } from "./sections/outlook.js";
import { showRestatements } from "./sections/restatements.js";
import { showAbsence, showScope } from "./sections/scope.js";
import { showSummary } from "./sections/summary.js";
import { setUpTrend, showTrend } from "./sections/trend.js";

function show() {
  const view = viewOf(address());
  showScope(view);
  showControls(view);
  showNotices();
  showHealth();
  byId("figures").hidden = view.mistake !== null;
  if (view.mistake) return;

  showAbsence(view);
  showClose(view);
  showGoogleAds(view);
  if (!view.hasRevenue) return;

  showSummary(view);
  showTrend(view);
  showCauses(view);
  showOutlook(view);
  showBreakdowns(view);
  showFindings(view);
  showRestatements(view);
}

setUpControls();
setUpTrend();
setUpHealth();
watchAddress(show);
show();
document.querySelector("main").removeAttribute("aria-busy");
