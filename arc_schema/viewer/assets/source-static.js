// Reads documents from disk, where each is a script that calls receive().
"use strict";

const LIVE = false;

function receive(json) {
  document.currentScript.received = json;
}

function load(name, folder = "") {
  return new Promise((resolve, reject) => {
    const [script, file] = [document.createElement("script"), `${folder}data/${name}.js`];
    script.src = file;
    script.onload = () => {
      script.remove();
      resolve(JSON.parse(script.received));
    };
    script.onerror = () => reject(new Error(`${file} is missing: copy the whole folder.`));
    document.head.append(script);
  });
}
