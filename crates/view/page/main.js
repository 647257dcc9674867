// The controls, and the loop that draws whenever anything has changed.
import { Vector3 } from "./three.module.js";
import { drawCompass, drawLabels } from "./captions.js";
import { Live, Replay, fetchJson } from "./sources.js";
import { Stage } from "./stage.js";
import { World } from "./world.js";

const element = (id) => document.getElementById(id);
const [play, scrub, speed, follow] = ["play", "scrub", "speed", "follow"].map(element);
const switches = [...document.querySelectorAll("[data-layer]")];

let source, stage, world;
let time = 0;
let isPlaying = false;
let lastDrawnAt = null;
let isDrawDue = false;

function showError(error) {
  element("notice").textContent = error instanceof TypeError ? "Lodestone no longer answers; was it stopped?" : error.message;
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function draw(now) {
  isDrawDue = false;
  const { scene } = source;
  if (scene.bodies && scene !== world?.scene) build(scene);
  if (isPlaying && lastDrawnAt !== null) seek(time + ((now - lastDrawnAt) / 1000) * speed.value);
  const frames = source.framesUpTo(time);
  // Time stands while a block is on its way.
  lastDrawnAt = isPlaying && frames ? now : null;
  element("state").textContent = source.state ?? "";
  if (frames?.length > 0) {
    world.show(frames);
    stage.follow(world.focus(follow.value === "" ? undefined : Number(follow.value)), scene.has_ground);
    const end = scene.replay ? ` / ${scene.replay.duration_s.toFixed(2)}` : "";
    element("time").textContent = `${world.frame.time_s.toFixed(2)}${end} s`;
  } else if (world && !world.frame && world.bodies.length > 0) {
    // The old picture stays until the new scene has poses.
    return;
  }
  for (const { dataset, checked } of switches) {
    if (dataset.layer === "labels") element("labels").hidden = !checked;
    else if (world) world.marks[dataset.layer].visible = checked;
  }
  stage.render();
  element("grid").textContent = `Grid ${Number(stage.cell.toPrecision(1))} m.`;
  if (world) drawCompass(element("compass"), world, stage.camera);
  if (world) drawLabels(element("labels"), world, stage);
  if (isPlaying && frames) redraw();
}

function build(scene) {
  const followed = follow.value;
  const hasNewBodies = scene.bodies.length !== world?.bodies.length;
  world?.removeFromParent().dispose();
  world = new World(scene, redraw);
  stage.scene.add(world);
  if (hasNewBodies) stage.reframe();
  document.title = `${scene.name} · Lodestone`;
  element("name").textContent = scene.name;
  element("description").textContent = scene.description;
  follow.replaceChildren(new Option("All", ""), ...scene.bodies.map((body, index) => new Option(body.name, index)));
  follow.value = Number(followed) < scene.bodies.length ? followed : "";
}

function seek(to) {
  const duration = source.scene.replay.duration_s;
  time = Math.min(Math.max(to, 0), duration);
  scrub.value = time;
  if (time === duration) setPlaying(false);
  redraw();
}

function setPlaying(shouldPlay) {
  isPlaying = shouldPlay;
  lastDrawnAt = null;
  play.textContent = shouldPlay ? "Pause" : "Play";
  redraw();
}

function togglePlaying() {
  if (!isPlaying && time === source.scene.replay.duration_s) seek(0);
  setPlaying(!isPlaying);
}

function startReplay({ duration_s, was_cut_short }) {
  document.body.classList.add("replaying");
  scrub.max = duration_s;
  if (was_cut_short) element("notice").textContent = "The bag was cut short. This is what had been saved.";
  play.onclick = togglePlaying;
  scrub.oninput = () => {
    setPlaying(false);
    seek(Number(scrub.value));
  };
  addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isForControl = event.target.matches("select, button, [type=checkbox]") && (event.key === " " || event.target.matches("select"));
    if (isForControl || event.altKey || event.ctrlKey || event.metaKey || !(step || event.key === " ")) return;
    event.preventDefault();
    if (step) seek(time + step * (event.shiftKey ? 0.02 : 1));
    else togglePlaying();
  });
  setPlaying(!matchMedia("(prefers-reduced-motion)").matches);
}

// For scripts and tests: what is on the screen, read back from what was drawn.
window.lodestone = {
  drawn() {
    if (!world?.frame) return null;
    const inWorld = (object) => world.worldToLocal(object.getWorldPosition(new Vector3())).toArray();
    const shown = (group) => (group.visible ? group.children.filter((child) => child.visible) : []);
    const { coils, fans, contacts, zones } = world.marks;
    const tips = (arrows) => shown(arrows).map((arrow) => [inWorld(arrow), inWorld(arrow.children[1])]);
    const describe = (body) => ({
      name: body.spec.name,
      frames: body.frames.map(inWorld),
      orientation: body.quaternion.toArray(),
      pixel: stage.onScreen(body.getWorldPosition(new Vector3())),
      trailPoints: world.trails[world.bodies.indexOf(body)].geometry.drawRange.count,
    });
    return {
      time_s: world.frame.time_s,
      bodies: world.bodies.filter((body) => body.visible).map(describe),
      coilArrows: tips(coils),
      fanArrows: tips(fans),
      contacts: shown(contacts.dots).map(inWorld),
      zones: shown(zones).flatMap(shown).map(inWorld),
    };
  },
};

try {
  if (!document.createElement("canvas").getContext("webgl2")) throw new Error("This browser has no WebGL 2, which the view needs.");
  const scene = await fetchJson("scene");
  stage = new Stage(element("stage"), redraw);
  source = new (scene.replay ? Replay : Live)(scene, redraw, showError);
  if (scene.replay) startReplay(scene.replay);
  follow.onchange = () => stage.reframe();
  addEventListener("change", redraw);
  addEventListener("resize", redraw);
  redraw();
} catch (error) {
  showError(error);
}
