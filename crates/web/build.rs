//! Takes pinned packages from the npm registry, checks them, and unpacks the files that the pages
//! use.
//!
//! It needs neither Node nor npm. If it cannot get a package, the build fails and says what to do.

use sha2::{Digest, Sha256};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};
use ureq::tls::{RootCerts, TlsConfig};

/// A folder that holds the tarballs, as `npm pack` names them, for a build with no network.
const TARBALLS_VARIABLE: &str = "LODESTONE_NPM_TARBALLS";
const REGISTRY_VARIABLES: [&str; 2] = ["npm_config_registry", "NPM_CONFIG_REGISTRY"];
const DEFAULT_REGISTRY: &str = "https://registry.npmjs.org";

struct Package {
    name: &'static str,
    version: &'static str,
    sha256: &'static str,
    files: &'static [&'static str],
}

const PACKAGES: [Package; 2] = [
    Package {
        name: "three",
        version: "0.188.0",
        sha256: "6a831e501974e52888e996ef7f02dd6e4d964e469717f3171249a14049d8b8d9",
        files: &[
            "build/three.core.js",
            "build/three.module.js",
            "examples/jsm/controls/OrbitControls.js",
            "LICENSE",
        ],
    },
    Package {
        name: "uplot",
        version: "1.6.32",
        sha256: "4b8a8191e425658e3ea8c8c1314b0fc679c861ee3a1af2b20c7b16ba50b5133d",
        files: &["dist/uPlot.iife.min.js", "dist/uPlot.min.css", "LICENSE"],
    },
];

fn main() -> ExitCode {
    for variable in REGISTRY_VARIABLES.iter().chain([&TARBALLS_VARIABLE]) {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    for package in PACKAGES {
        if let Err(cause) = package.install() {
            eprintln!(
                "error: cannot get {}, which reports and the 3D view are drawn with: {cause}",
                package.name
            );
            eprintln!("{}", advice());
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn advice() -> String {
    let pinned = PACKAGES
        .map(|package| format!("{}@{}", package.name, package.version))
        .join(" ");
    format!(
        "Do one of these, and build again:\n\
         - Let this machine reach {DEFAULT_REGISTRY}, or set npm_config_registry to a mirror of it.\n\
         - Run `npm pack {pinned}` on a machine that can, copy the two .tgz files to a folder here,\n  \
         and set {TARBALLS_VARIABLE} to that folder's absolute path.\n\
         The registry is asked only while {TARBALLS_VARIABLE} is unset."
    )
}

fn unpacked_path(folder: &Path, file: &str) -> PathBuf {
    folder.join(file.rsplit('/').next().unwrap_or(file))
}

impl Package {
    /// Puts the package's files where `src/lib.rs` includes them from.
    fn install(&self) -> Result<(), Box<dyn Error>> {
        let folder = Path::new(&env::var("OUT_DIR")?).join(self.name);
        fs::create_dir_all(&folder)?;
        self.unpack(&self.tarball()?, &folder)
    }

    fn tarball(&self) -> Result<Vec<u8>, Box<dyn Error>> {
        let file = format!("{}-{}.tgz", self.name, self.version);
        let bytes =
            match env::var_os(TARBALLS_VARIABLE).map(|folder| Path::new(&folder).join(&file)) {
                Some(path) => {
                    fs::read(&path).map_err(|cause| format!("{}: {cause}", path.display()))?
                }
                None => {
                    let given = REGISTRY_VARIABLES
                        .iter()
                        .find_map(|variable| env::var(variable).ok());
                    let registry = given
                        .as_deref()
                        .unwrap_or(DEFAULT_REGISTRY)
                        .trim_end_matches('/');
                    let url = format!("{registry}/{}/-/{file}", self.name);
                    download(&url)
                        .or_else(|_| download(&url))
                        .map_err(|cause| format!("cannot download {file}: {cause}"))?
                }
            };
        let is_pinned = format!("{:x}", Sha256::digest(&bytes)) == self.sha256;
        if is_pinned {
            Ok(bytes)
        } else {
            Err(format!("{file} does not have the pinned checksum").into())
        }
    }

    fn unpack(&self, tarball: &[u8], folder: &Path) -> Result<(), Box<dyn Error>> {
        for entry in tar::Archive::new(flate2::read::GzDecoder::new(tarball)).entries()? {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            if let Some(file) = self
                .files
                .iter()
                .find(|file| path == Path::new("package").join(file))
            {
                std::io::copy(
                    &mut entry,
                    &mut fs::File::create(unpacked_path(folder, file))?,
                )?;
            }
        }
        Ok(())
    }
}

/// With the system's certificates and proxy, as cargo itself would.
fn download(url: &str) -> Result<Vec<u8>, ureq::Error> {
    // It lacks post-quantum key exchange, which a public file with a pinned checksum does not need,
    // and it builds in a fraction of the other provider's time.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider().into();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_global(Some(Duration::from_secs(300)));
    config
        .build()
        .new_agent()
        .get(url)
        .call()?
        .body_mut()
        .read_to_vec()
}
