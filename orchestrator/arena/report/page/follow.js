// For `arena view`: loads the page again when its run has grown. The address keeps the open view.
(async function follow() {
  const shown = document.documentElement.dataset.version;
  const dialog = document.querySelector("dialog");
  const place = Number(sessionStorage.getItem("place"));
  if (place) setTimeout(() => dialog.scrollTo(0, place), 100);
  sessionStorage.removeItem("place");
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    const version = await fetch("/version").then((reply) => reply.text(), () => shown);
    if (version !== shown && getSelection().isCollapsed) {  // not while something is being copied
      sessionStorage.setItem("place", dialog.scrollTop);
      return location.reload();
    }
  }
})();
