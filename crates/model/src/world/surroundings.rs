//! What a body meets of its surroundings at one instant: the frame, the field, the air and the Sun.

use super::{Body, Environment};
use lodestone_physics::multibody::MovingFrame;
use lodestone_physics::orbit::{Airflow, OrbitTrack, Sunlight, WorldFrame};
use lodestone_physics::{BodyState, LinkId, Vec3, Wrench};

impl Environment {
    /// Returns the path of the world's origin, if the world is in orbit.
    #[inline]
    pub fn track(&self) -> Option<&OrbitTrack> {
        self.orbit.as_ref()?.track().ok()
    }

    /// Returns how the world's axes differ at a time from inertial ones with no gravity.
    #[inline]
    pub fn frame(&self, time_s: f64) -> WorldFrame {
        WorldFrame {
            gravity_m_s2: self.gravity_m_s2,
            orbit: self.track().map(|track| track.frame(time_s)),
        }
    }

    /// Returns the magnetic field of the surroundings at a time and a point, in world axes.
    #[inline]
    pub fn field_t(&self, time_s: f64, point_m: Vec3) -> Vec3 {
        let earth_t = self.track().map(|track| track.field_t(time_s, point_m));
        self.magnetic_field_t + earth_t.unwrap_or_default()
    }

    /// Returns whether there is any air to drag on a body.
    pub fn has_air(&self) -> bool {
        match &self.orbit {
            Some(orbit) => orbit.drag,
            None => self.air_density_kg_m3 > 0.0,
        }
    }

    /// Returns the air as a point meets it that moves in the world.
    #[inline]
    fn airflow(&self, frame: &WorldFrame, point_m: Vec3, velocity_m_s: Vec3) -> Airflow {
        let mut airflow = Airflow {
            density_kg_m3: self.air_density_kg_m3,
            velocity_m_s,
        };
        if let (Some(orbit), Some(frame)) = (&self.orbit, &frame.orbit) {
            if self.air_density_kg_m3 > 0.0 {
                airflow.velocity_m_s = frame.inertial_velocity(point_m, velocity_m_s);
            } else {
                airflow = Airflow::standard(frame, point_m, velocity_m_s);
            }
            airflow.density_kg_m3 *= orbit.density_factor;
        }
        airflow
    }

    /// Returns whether sunlight presses on bodies.
    pub fn has_sunlight_pressure(&self) -> bool {
        self.orbit
            .as_ref()
            .is_some_and(|orbit| orbit.sunlight_pressure)
    }

    /// Returns the Sun's light at a point, if the world is in orbit.
    pub fn sunlight(&self, frame: &WorldFrame, point_m: Vec3) -> Option<Sunlight> {
        let has_eclipses = self.orbit.as_ref()?.eclipses;
        Some(Sunlight::at(frame.orbit.as_ref()?, point_m, has_eclipses))
    }
}

impl Body {
    /// Returns the drag on one link, in world axes. `centre` has the link's axes, and its origin is
    /// the link's centre of mass, about which the load is.
    #[inline]
    pub fn drag(
        &self,
        environment: &Environment,
        frame: &WorldFrame,
        link: LinkId,
        centre: &MovingFrame,
    ) -> Wrench {
        let at_centre = environment.airflow(frame, centre.origin, centre.velocity);
        let airflow_at = |lever_m: Vec3| Airflow {
            velocity_m_s: at_centre.velocity_m_s + centre.omega.cross(&lever_m),
            ..at_centre
        };
        let mut load = Wrench::default();
        if link == LinkId::ROOT {
            let lever_m = self.pressure_lever_m(centre);
            load = Wrench::from_force(
                airflow_at(lever_m).drag_n(self.forces.drag_area_m2),
                lever_m,
            );
        }
        for panel in self.panels.iter().filter(|panel| panel.link == link) {
            let lever_m = self.lever_m(link, centre, panel.centre_m);
            load += Wrench::from_force(panel.drag_n(&centre.axes, &airflow_at(lever_m)), lever_m);
        }
        load
    }

    /// Returns the pressure of sunlight on one link, as [`Self::drag`] does the drag.
    pub fn sunlight_pressure(
        &self,
        sunlight: &Sunlight,
        link: LinkId,
        centre: &MovingFrame,
    ) -> Wrench {
        let mut load = Wrench::default();
        if link == LinkId::ROOT {
            load = Wrench::from_force(
                sunlight.force_n(self.forces.sunlight_area_m2),
                self.pressure_lever_m(centre),
            );
        }
        for panel in self.panels.iter().filter(|panel| panel.link == link) {
            let lever_m = self.lever_m(link, centre, panel.centre_m);
            load += Wrench::from_force(panel.sunlight_force_n(&centre.axes, sunlight), lever_m);
        }
        load
    }

    /// Returns the whole load of air and sunlight on the body, in world axes about `point_m`.
    pub fn surface_load(
        &self,
        environment: &Environment,
        frame: &WorldFrame,
        state: &BodyState,
        point_m: Vec3,
    ) -> Wrench {
        let sunlight = environment
            .sunlight(frame, state.position())
            .filter(|_| environment.has_sunlight_pressure());
        let mut total = Wrench::default();
        for link in self.links_with_area(true) {
            let com_m = self.mechanism.links[link.0].mass.com_m;
            let centre = MovingFrame::from(
                &self
                    .mechanism
                    .link_state(state, link)
                    .attached_frame(&com_m.into()),
            );
            let mut load = sunlight.map_or(Wrench::default(), |sunlight| {
                self.sunlight_pressure(&sunlight, link, &centre)
            });
            if environment.has_air() {
                load += self.drag(environment, frame, link, &centre);
            }
            total += load.shifted(point_m - centre.origin);
        }
        total
    }

    /// Returns the links that can move and have a panel, and the root too if `root_has_area`.
    pub fn links_with_area(&self, root_has_area: bool) -> impl Iterator<Item = LinkId> {
        (0..self.mechanism.links.len())
            .map(LinkId)
            .filter(move |&link| {
                let has_panel = self.panels.iter().any(|panel| panel.link == link);
                (has_panel || root_has_area && link == LinkId::ROOT)
                    && !self.mechanism.is_still(link)
            })
    }

    /// Returns the electric power of the body's solar cells.
    pub fn solar_power_w(&self, state: &BodyState, sunlight: &Sunlight) -> f64 {
        let mut power_w = 0.0;
        for panel in self.panels.iter().filter(|panel| panel.efficiency > 0.0) {
            let rotation = self.mechanism.link_state(state, panel.link).pose.rotation;
            power_w += panel.power_w(rotation.to_rotation_matrix().matrix(), sunlight);
        }
        power_w
    }

    #[inline]
    fn pressure_lever_m(&self, centre: &MovingFrame) -> Vec3 {
        match self.forces.pressure_centre_m {
            Some(point_m) => self.lever_m(LinkId::ROOT, centre, point_m),
            None => Vec3::zeros(),
        }
    }

    /// Returns the vector from a link's centre of mass to a point of its frame, in world axes.
    fn lever_m(&self, link: LinkId, centre: &MovingFrame, point_m: Vec3) -> Vec3 {
        centre.axes * (point_m - self.mechanism.links[link.0].mass.com_m)
    }
}
